#include "formats/sequences/text_pieces.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <zlib.h>

#include <array>

#include "harness/core/arrays/lent_files.hpp"
#include "harness/core/support/errors.hpp"

namespace reprise::harness {
namespace {

using namespace std::string_view_literals;

// A block of bgzip is a gzip member of up to 64 KiB, whose header ends with its size less 1, and
// which itself ends with the size of its text.
constexpr std::size_t block_header_bytes = 18;
constexpr std::size_t most_block_bytes = 1 << 16;

bool starts_a_block(std::string_view header) {
  return header.size() >= block_header_bytes && header.starts_with("\x1F\x8B\x08\x04") &&
         header.substr(10, 6) == "\6\0BC\2\0"sv;
}

std::size_t little_endian(std::span<const char> bytes) {
  std::size_t number = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i)
    number |= std::size_t{static_cast<unsigned char>(bytes[i])} << 8 * i;
  return number;
}

}  // namespace

TextPieces::TextPieces(const Path& path) : path_(path) {
  if (LentFiles::find(path) != nullptr) {
    stream_.emplace(path);
    return;
  }
  open_input(path);
  file_.emplace(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  file_size_ = static_cast<std::int64_t>(stored_bytes(path));
  is_plain_ = !start_of(path).starts_with("\x1F\x8B");
}

int TextPieces::advance(int most) {
  if (std::ssize(pieces_) < most) pieces_.resize(most);
  for (int count = 0; count < most; ++count) {
    Piece& piece = pieces_[count];
    if (!stream_ && offset_ == file_size_) return count;
    if (!piece.room) piece.room = std::make_unique_for_overwrite<char[]>(most_bytes);
    piece.stored = 0;
    piece.offset = offset_;
    if (is_plain_) {
      piece.stored = std::min<std::size_t>(most_bytes, file_size_ - offset_);
      piece.text = {piece.room.get(), piece.stored};
    } else if (stream_ || !take_blocks(piece)) {
      if (!take_from_stream(piece)) return count;
    }
    offset_ += static_cast<std::int64_t>(piece.stored);
  }
  return most;
}

bool TextPieces::take_blocks(Piece& piece) {
  std::size_t size = 0;
  for (std::size_t block = 0; block < most_bytes / most_block_bytes; ++block) {
    const auto first = offset_ + static_cast<std::int64_t>(piece.stored);
    std::array<char, block_header_bytes> header{};
    if (!read_at(first, header) || !starts_a_block({header.data(), header.size()})) break;
    const std::size_t stored = little_endian(std::span(header).last(2)) + 1;
    std::array<char, 4> trailer{};
    if (!read_at(first + static_cast<std::int64_t>(stored) - std::ssize(trailer), trailer) ||
        little_endian(trailer) > most_block_bytes)
      break;
    piece.stored += stored;
    size += little_endian(trailer);
  }
  piece.text = {piece.room.get(), size};
  unpacked_ += std::ssize(piece.text);
  return piece.stored > 0;
}

// Where blocks give way to anything else, the stream starts anew and passes over their text.
bool TextPieces::take_from_stream(Piece& piece) {
  if (!stream_) stream_.emplace(path_);
  for (; unpacked_ > 0; unpacked_ -= std::min<std::int64_t>(unpacked_, most_bytes))
    stream_->read({piece.room.get(), std::min<std::size_t>(unpacked_, most_bytes)});
  piece.text = stream_->read({piece.room.get(), most_bytes});
  return !piece.text.empty();
}

std::string_view TextPieces::read(int piece) {
  Piece& wanted = pieces_[piece];
  const bool is_whole = is_plain_ ? read_at(wanted.offset, {wanted.room.get(), wanted.stored})
                                  : wanted.stored == 0 || unpack_blocks(wanted);
  if (!is_whole)
    throw InputError(fmt::format("'{}' is cut off, damaged or unreadable", path_.string()));
  return wanted.text;
}

bool TextPieces::read_at(std::int64_t offset, std::span<char> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = pread(file_->get(), bytes.data(), bytes.size(), offset);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return false;
    bytes = bytes.subspan(count);
    offset += count;
  }
  return true;
}

bool TextPieces::unpack_blocks(Piece& piece) const {
  constexpr int gzip_with_any_window = 16 + MAX_WBITS;
  std::vector<char> blocks(piece.stored);
  z_stream stream{.next_in = reinterpret_cast<Bytef*>(blocks.data()),
                  .avail_in = static_cast<uInt>(blocks.size()),
                  .next_out = reinterpret_cast<Bytef*>(piece.room.get()),
                  .avail_out = static_cast<uInt>(piece.text.size())};
  if (!read_at(piece.offset, blocks) || inflateInit2(&stream, gzip_with_any_window) != Z_OK)
    return false;
  const std::unique_ptr<z_stream, int (*)(z_stream*)> owner(&stream, inflateEnd);
  while (stream.avail_in > 0) {
    if (inflate(&stream, Z_FINISH) != Z_STREAM_END || inflateReset(&stream) != Z_OK) return false;
  }
  return stream.avail_out == 0;
}

}  // namespace reprise::harness
