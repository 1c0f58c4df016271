#include "tools/migrate/ledger.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <openssl/crypto.h>
#include <openssl/hmac.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <cstring>

#include "harness/core/support/errors.hpp"

namespace reprise::harness::migrate_tool {
namespace {

using migrate::Header;

static_assert(std::endian::native == std::endian::little);
static_assert(std::has_unique_object_representations_v<NodeReport> &&
              std::has_unique_object_representations_v<Migration>);

constexpr std::uint64_t max_block_records = 1 << 20;

// It says where the ledger ends, so a cut shows. It is replaced whole, after the block is written.
struct Head {
  std::array<char, 16> format{'r', 'e', 'p', 'r', 'i', 's', 'e', '.',
                              'l', 'e', 'd', 'g', 'e', 'r', '/', '1'};
  std::uint64_t blocks = 0;
  std::uint64_t bytes = 0;
  Digest last{};
};

template <class Plain>
struct Tagged {
  Plain value;
  Digest tag;

  static Tagged with(const std::string& key, const Plain& value) {
    return {value, hmac(key, bytes_in(value))};
  }
  bool is_genuine(const std::string& key) const {
    return CRYPTO_memcmp(tag.data(), hmac(key, bytes_in(value)).data(), tag.size()) == 0;
  }
};

Path head_of(Path ledger) {
  return ledger += ".head";
}

std::string_view bytes_of(std::span<const Record> records) {
  return {reinterpret_cast<const char*>(records.data()), records.size_bytes()};
}

Digest root_of(std::span<const Record> records) {
  std::vector<Digest> leaves(records.size());
  std::ranges::transform(records, leaves.begin(),
                         [](const Record& record) { return leaf_digest(bytes_in(record)); });
  return merkle_root(std::move(leaves));
}

void add_block(LedgerContents& contents, const Header& header, std::span<const Record> records) {
  ++contents.blocks;
  contents.records += records.size();
  contents.bytes += sizeof(Tagged<Header>) + records.size_bytes();
  contents.head = digest_of(bytes_in(header));
  for (const Record& record : records) {
    const auto report = std::bit_cast<NodeReport>(record);
    if (report.kind == NodeReport().kind) contents.latest[report.id] = report;
    if (report.kind == Migration().kind)
      contents.migrations.push_back(std::bit_cast<Migration>(record));
  }
}

Head read_head(const Path& ledger, const std::string& key) {
  const Path path = head_of(ledger);
  const auto refuse = [&](const char* why) {
    return BadLedger(fmt::format("{} {}", path.string(), why));
  };
  if (!std::filesystem::exists(path)) throw refuse("is missing");
  Tagged<Head> head{};
  if (!open_input(path).read(reinterpret_cast<char*>(&head), sizeof head) ||
      std::filesystem::file_size(path) != sizeof head)
    throw refuse("has the wrong length");
  if (!head.is_genuine(key))
    throw refuse("is not authentic: it was changed, or this is another key");
  if (head.value.format != Head().format) throw refuse("is of a later format");
  return head.value;
}

int open_for_appending(const Path& path) {
  require_writable(path);
  return open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
}

}  // namespace

Digest hmac(std::string_view key, std::string_view message) {
  Digest tag{};
  if (HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
           reinterpret_cast<const unsigned char*>(message.data()), message.size(), tag.data(),
           nullptr) == nullptr)
    throw std::runtime_error("OpenSSL cannot make an HMAC");
  return tag;
}

LedgerContents verify_ledger(const Path& path, const std::string& key) {
  std::ifstream file = open_input(path);
  const Head head = read_head(path, key);
  LedgerContents contents;
  const auto refuse = [&](const char* why) {
    return BadLedger(fmt::format("{}: block {} is bad: {}", path.string(), contents.blocks, why));
  };
  while (contents.blocks < head.blocks) {
    Tagged<Header> header{};
    if (!file.read(reinterpret_cast<char*>(&header), sizeof header))
      throw refuse("the file is cut off");
    if (!header.is_genuine(key) || header.value.records > max_block_records)
      throw refuse("its header is not authentic");
    if (header.value.height != contents.blocks || header.value.previous != contents.head)
      throw refuse("it does not follow the block before");
    std::vector<Record> records(header.value.records);
    if (!file.read(reinterpret_cast<char*>(records.data()), std::ssize(bytes_of(records))))
      throw refuse("the file is cut off");
    if (root_of(records) != header.value.root)
      throw refuse("its records do not match its Merkle root");
    if (contents.blocks + 1 == head.blocks && digest_of(bytes_in(header.value)) != head.last)
      throw refuse("it is not the block that the head names");
    add_block(contents, header.value, records);
  }
  contents.torn_bytes = std::filesystem::file_size(path) - contents.bytes;
  return contents;
}

Ledger::Ledger(Path path, std::string key)
    : path_(std::move(path)), key_(std::move(key)), file_(open_for_appending(path_)) {
  if (!file_.try_lock()) throw InputError("another process is writing " + path_.string());
  if (std::filesystem::file_size(path_) == 0 && !std::filesystem::exists(head_of(path_)))
    write_head(contents_);
  contents_ = verify_ledger(path_, key_);
}

void Ledger::write_head(const LedgerContents& contents) const {
  write_atomically(
      head_of(path_),
      {bytes_in(Tagged<Head>::with(
          key_, {.blocks = contents.blocks, .bytes = contents.bytes, .last = contents.head}))});
}

void Ledger::append(std::span<const Record> records) {
  if (records.size() > max_block_records) throw InputError("a block holds at most 2^20 records");
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  const Header header{
      .height = contents_.blocks,
      .microseconds = std::chrono::duration_cast<std::chrono::microseconds>(now).count(),
      .records = records.size(),
      .previous = contents_.head,
      .root = root_of(records)};
  const auto end = static_cast<off_t>(contents_.bytes);
  check_errno(ftruncate(file_.get(), end));
  check_errno(lseek(file_.get(), end, SEEK_SET));
  write_all(file_.get(), bytes_in(Tagged<Header>::with(key_, header)));
  write_all(file_.get(), bytes_of(records));
  check_errno(fdatasync(file_.get()));
  LedgerContents longer{contents_.blocks, contents_.records, contents_.bytes};
  add_block(longer, header, records);
  write_head(longer);
  add_block(contents_, header, records);
  contents_.torn_bytes = 0;
}

}  // namespace reprise::harness::migrate_tool
