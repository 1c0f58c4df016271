#include "tools/migrate/ledger.hpp"

#include <gmock/gmock.h>

#include <bit>

#include "harness/core/support/errors.hpp"

namespace reprise::harness::migrate_tool {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr std::size_t block_bytes = 128 + 2 * sizeof(Record);

class MigrateLedger : public testing::Test {
 protected:
  MigrateLedger() {
    for (int block = 0; block < 3; ++block) append(block);
    whole = read_file(path, 1 << 20);
  }

  void append(int id) const {
    Ledger(path, key).append(std::array{std::bit_cast<Record>(NodeReport{.id = id}),
                                        std::bit_cast<Record>(Migration{.to = id})});
  }
  LedgerContents verify(const std::string& bytes) const {
    std::ofstream(path, std::ios::binary) << bytes;
    return verify_ledger(path, key);
  }
  void expect_bad(const std::string& bytes, std::size_t block) const {
    EXPECT_THAT([&] { verify(bytes); },
                ThrowsMessage<BadLedger>(HasSubstr("block " + std::to_string(block) + " is bad")));
  }

  TemporaryFolder folder;
  Path path = folder.path() / "ledger";
  Path head = folder.path() / "ledger.head";
  std::string key = "sixteen letters.";
  std::string whole;
};

TEST_F(MigrateLedger, AChangeOfAnyByteOrACutAnywhereNamesItsBlock) {
  ASSERT_EQ(whole.size(), 3 * block_bytes);
  EXPECT_EQ(verify(whole).migrations.size(), 3);
  for (std::size_t at = 0; at < whole.size(); ++at) {
    std::string changed = whole;
    changed[at] ^= 1;
    expect_bad(changed, at / block_bytes);
    expect_bad(whole.substr(0, at), at / block_bytes);
  }
}

TEST_F(MigrateLedger, SwappedBlocksAndSwappedRecordsAreRefused) {
  for (const auto& [first, size] :
       {std::pair(block_bytes, block_bytes), {block_bytes + 128, sizeof(Record)}}) {
    std::string swapped = whole;
    std::rotate(swapped.data() + first, swapped.data() + first + size,
                swapped.data() + first + 2 * size);
    expect_bad(swapped, 1);
  }
}

TEST_F(MigrateLedger, AChangedHeadAnotherKeyAndASecondWriterAreRefused) {
  EXPECT_THAT([&] { verify_ledger(path, "another key, as long"); },
              ThrowsMessage<BadLedger>(HasSubstr("another key")));
  {
    const Ledger writer(path, key);
    EXPECT_THROW(Ledger(path, key), InputError);
  }
  const std::string genuine = read_file(head, 1 << 10);
  for (std::size_t at = 0; at < genuine.size(); ++at) {
    std::string changed = genuine;
    changed[at] ^= 1;
    std::ofstream(head, std::ios::binary) << changed;
    EXPECT_THROW(verify(whole), BadLedger);
  }
}

TEST_F(MigrateLedger, ATornLastWriteLosesNothingBeforeIt) {
  const std::string old_head = read_file(head, 1 << 10);
  append(3);
  const std::string longer = read_file(path, 1 << 20);
  for (const std::size_t torn : {std::size_t{1}, std::size_t{128}, block_bytes - 1, block_bytes}) {
    std::ofstream(head, std::ios::binary) << old_head;
    const LedgerContents contents = verify(longer.substr(0, whole.size() + torn));
    EXPECT_EQ(std::pair(contents.blocks, contents.torn_bytes), std::pair(std::uint64_t{3}, torn));
    append(7);
    EXPECT_EQ(verify_ledger(path, key).migrations.back().to, 7);
    EXPECT_EQ(std::filesystem::file_size(path), longer.size());
  }
}

}  // namespace
}  // namespace reprise::harness::migrate_tool
