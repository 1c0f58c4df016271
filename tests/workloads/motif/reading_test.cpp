#include <gtest/gtest.h>
#include <zlib.h>

#include "formats/sequences/text_pieces.hpp"
#include "harness/core/support/errors.hpp"
#include "reference/support/splitmix.hpp"
#include "reference/support/threads.hpp"

namespace reprise::test {
namespace {

using namespace harness;

class MotifGzip : public testing::Test {
 protected:
  // Of 3 MB once packed. It has bytes above 127, and a run that ends a segment early.
  MotifGzip() {
    const SplitMix stream(1);
    for (int i = 0; i < 6'000'000; ++i) {
      text_ += "ACGTacgtNn\n\xC3\xA9\0\x80\xFF"[stream.bits(i) % (i % 4 == 0 ? 16 : 8)];
      if (i == 4'000'000) text_.append(5'000'000, 'N');
    }
    const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path_.c_str(), "wb1"), gzclose);
    gzwrite(file.get(), text_.data(), static_cast<unsigned>(text_.size()));
    gzflush(file.get(), Z_FINISH);
    stored_ = read_file(path_, text_.size());
  }

  std::string read(const std::string& stored) const {
    write_atomically(path_, {stored});
    TextPieces pieces(path_);
    std::string text;
    while (const int count = pieces.advance(5)) {
      for (int i = 0; i < count; ++i) text += pieces.read(i);
    }
    return text;
  }

  Threads threads_{6};
  TemporaryFolder folder_;
  Path path_ = folder_.path() / "text.gz";
  std::string text_;
  std::string stored_;
};

TEST_F(MotifGzip, ThreadsShareOneStream) {
  GzipSegments segments;
  std::string text;
  std::size_t most_parts = 0;
  while (segments.state == GzipSegments::State::unpacking) {
    const auto parts = segments.unpack(
        std::string_view(stored_).substr(segments.offset(), GzipSegments::wanted()));
    for (const std::string_view part : parts) text += part;
    most_parts = std::max(most_parts, parts.size());
  }
  EXPECT_EQ(segments.state, GzipSegments::State::ended);
  EXPECT_EQ(segments.offset(), stored_.size());
  EXPECT_GE(most_parts, 4);
  EXPECT_TRUE(text == text_);
}

TEST_F(MotifGzip, ASecondMemberIsReadAndDamageIsRefused) {
  EXPECT_TRUE(read(stored_) == text_);
  EXPECT_TRUE(read(stored_ + stored_) == text_ + text_);
  EXPECT_THROW(read(stored_.substr(0, stored_.size() - 3)), InputError);
  stored_[stored_.size() - 6] ^= 1;
  EXPECT_THROW(read(stored_), InputError);
}

}  // namespace
}  // namespace reprise::test
