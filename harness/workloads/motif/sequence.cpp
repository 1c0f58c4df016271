#include "harness/workloads/motif/sequence.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "harness/core/arrays/hash.hpp"
#include "harness/core/support/descriptor.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/workloads/motif/generate.hpp"
#include "reference/motif/background.hpp"

namespace reprise::harness::motif_adapter {
namespace {

using std::int64_t;

constexpr int64_t piece_bases = 1 << 23;
constexpr int64_t digest_size = 64;

}  // namespace

Sequence::Sequence(const Parameters& parameters, std::uint64_t seed) : seed_(seed) {
  if (!parameters.has("sequences")) {
    const int64_t length = parameters.integer("length");
    const int64_t count = parameters.has("peaks") ? parameters.integer("peaks") : 1;
    for (int64_t i = 0; i < count; ++i)
      records_.push_back({fmt::format("generated_{}", i + 1), i * (length + 1)});
    size_ = count * (length + 1);
    return;
  }
  path_ = parameters.text("sequences");
  FastaReader reader(*path_);
  const Array start({DType::u8, {most_resident + 1}});
  size_ = reader.read(start.values<std::uint8_t>());
  is_resident_ = size_ <= most_resident;
  if (!is_resident_) return;
  bases_ = Array::copy_of({{DType::u8, {size_}}, start.data()});
  records_ = std::move(reader.records);
}

Specs Sequence::specs() const {
  if (is_resident_) return {{"bases", {DType::u8, {size_}}}};
  return {{"digest", {DType::u8, {digest_size}}}};
}

Arrays Sequence::load() {
  if (!is_resident_) return {{"digest", spool()}};
  if (!path_) {
    const auto bases = bases_.emplace(specs().at("bases")).values<std::uint8_t>();
    generate_bases(seed_, bases);
    for (const FastaRecord& record : records_)
      bases[(record.start + size_ - 1) % size_] = motif::no_base;
  }
  return {{"bases", *bases_}};
}

Array Sequence::spool() {
  const TemporaryFolder folder;  // The file outlives its name, so nothing is left after a crash.
  spool_.reset(std::fopen((folder.path() / "bases").c_str(), "w+be"));
  FastaReader reader(*path_);
  std::vector<std::uint8_t> piece(piece_bases);
  std::string digest;
  size_ = 0;
  while (const int64_t count = reader.read(piece)) {
    if (!spool_ || std::fwrite(piece.data(), count, 1, spool_.get()) != 1 ||
        std::fflush(spool_.get()) != 0)
      throw InputError(fmt::format("no room for the bases in '{}': set TMPDIR",
                                   folder.path().parent_path().string()));
    digest +=
        sha256({reinterpret_cast<const char*>(piece.data()), static_cast<std::size_t>(count)});
    digest = sha256(digest);
    size_ += count;
  }
  records_ = std::move(reader.records);
  return Array::copy_of({{DType::u8, {digest_size}}, digest.data()});
}

void Sequence::each_piece(int64_t begin, int64_t end,
                          const std::function<void(const motif::Fragment&)>& visit) const {
  std::vector<std::uint8_t> buffer;
  for (; begin < end; begin += piece_bases) {
    const int64_t stop = std::min(begin + piece_bases, end);
    if (is_resident_) {
      visit(motif::Fragment{bases_->values<std::uint8_t>().data(), 0, size_}.part(begin, stop));
      continue;
    }
    const int64_t first = std::max<int64_t>(0, begin - motif::max_order);
    buffer.resize(std::min(stop + motif::max_width, size_) - first);
    if (check_errno(pread(fileno(spool_.get()), buffer.data(), buffer.size(), first)) !=
        std::ssize(buffer))
      throw std::runtime_error("the temporary file of bases is cut off");
    visit({buffer.data(), first, std::ssize(buffer), begin, stop});
  }
}

motif::Background Sequence::background(const BackgroundSource& source) const {
  if (source.stated) return *source.stated;
  motif::WordCounter counter(source.order);
  each_piece(0, size_, [&](const motif::Fragment& piece) {
    counter.count(std::span(piece.bases + (piece.begin - piece.first), piece.end - piece.begin));
  });
  return counter.background();
}

}  // namespace reprise::harness::motif_adapter
