#pragma once

#include <optional>
#include <vector>

#include "formats/gzip_file.hpp"
#include "harness/core/support/descriptor.hpp"

namespace reprise::harness {

// A large text, a few pieces at a time. Threads can share the reading of a plain file, and the
// unpacking of bgzip's blocks. Any other gzip is unpacked by `advance`.
// Every failure is an InputError that names the file.
class TextPieces {
 public:
  static constexpr std::size_t most_bytes = 1 << 18;  // Of a piece.

  explicit TextPieces(const Path& path);

  // Moves on to the next pieces, and returns their number: from 1 to `most`, or 0 at the end.
  int advance(int most);
  // Once for each, on any thread. The text lasts until the next `advance`.
  std::string_view read(int piece);

 private:
  struct Piece {
    std::unique_ptr<char[]> room;
    std::string_view text;
    std::int64_t offset = 0;  // In the file.
    std::size_t stored = 0;   // Its bytes there.
  };

  bool take_blocks(Piece& piece);
  bool take_from_stream(Piece& piece);
  bool read_at(std::int64_t offset, std::span<char> bytes) const;
  bool unpack_blocks(Piece& piece) const;

  Path path_;
  std::optional<GzipFile> stream_;  // While this is set, it is the source.
  std::optional<Descriptor> file_;
  bool is_plain_ = false;
  std::int64_t file_size_ = 0;
  std::int64_t offset_ = 0;
  std::int64_t unpacked_ = 0;  // The text of the blocks so far.
  std::vector<Piece> pieces_;
};

}  // namespace reprise::harness
