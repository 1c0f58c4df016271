#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace reprise::harness {

// Shares the unpacking of one gzip member among the threads of a Threads in scope.
//
// Each thread guesses where a block of deflate starts in its segment, and unpacks from there
// without the 32 KiB of text before, to which the blocks refer. It does so twice, with two made-up
// texts in that place: where the results differ, they tell which byte was meant. A guess is kept
// only if the segment before it ends just there.
class GzipSegments {
 public:
  static constexpr std::int64_t segment_bytes = 1 << 19;

  enum class State {
    unpacking,
    ended,    // And the checksum held.
    damaged,  // It did not.
    stuck     // At anything that is rare or wrong, which zlib alone should read.
  };

  // The next text is in wanted() bytes of the file, from offset().
  std::int64_t offset() const { return bit_ / 8; }
  static std::int64_t wanted();
  // Returns some of it, in parts that last until the next call. `stored` is short at the file's
  // end.
  std::vector<std::string_view> unpack(std::string_view stored);

  State state = State::unpacking;

 private:
  struct Segment {
    std::int64_t first_bit = 0;
    std::int64_t end_bit = 0;
    bool is_last = false;
    std::size_t size = 0;
    std::vector<char> text, other_text;  // They may be longer.
    std::string before;
    std::uint64_t checksum = 0;
  };
  class Inflater;

  void check_trailer(std::string_view stored, std::int64_t origin);
  static void guess(std::string_view stored, std::int64_t index, Segment& segment);
  static void resolve(Segment& segment, std::size_t first, std::size_t end);

  std::int64_t bit_ = 0;  // Of the next block, or once it has ended, of what follows the member.
  std::string before_;
  std::uint64_t checksum_ = 0;
  std::uint32_t size_ = 0;  // As gzip keeps it.
  std::vector<Segment> segments_;
};

}  // namespace reprise::harness
