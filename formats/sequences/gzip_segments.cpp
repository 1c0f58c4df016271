#include "formats/sequences/gzip_segments.hpp"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <new>
#include <span>

#include "reference/support/threads.hpp"

namespace reprise::harness {
namespace {

using std::int64_t;

constexpr std::size_t window_bytes = 1 << MAX_WBITS;
constexpr int64_t segment_bits = 8 * GzipSegments::segment_bytes;
// A run of N unpacks a thousandfold. A segment ends with the block that passes the first of these.
constexpr std::size_t enough_text = 1 << 22;
constexpr std::size_t most_text = 6 << 22;

// For each place, the two differ, and together they give the place.
std::array<std::string, 2> make_up_texts() {
  std::array<std::string, 2> texts;
  for (std::size_t place = 0; place < window_bytes; ++place) {
    const std::size_t low = place % 256, high = place / 256;
    texts[0] += static_cast<char>(low);
    texts[1] += static_cast<char>(high < low ? high : high + 1);
  }
  return texts;
}

// At least 57 of them, the first lowest.
std::uint64_t bits_at(std::string_view stored, int64_t bit) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &stored[bit / 8], sizeof bits);
  return bits >> bit % 8;
}

// Whether a block that is not the last, and has codes of its own, could start here (RFC 1951,
// 3.2.7). Its first code must be complete.
bool may_start_block(std::string_view stored, int64_t bit) {
  if (bit / 8 + 16 > std::ssize(stored)) return false;
  const std::uint64_t header = bits_at(stored, bit);
  if (header % 8 != 0b100 || (header >> 3) % 32 > 29 || (header >> 8) % 32 > 29) return false;
  std::uint64_t lengths = bits_at(stored, bit + 17);
  int share = 0;  // Of all codes, in 128ths.
  for (std::uint64_t i = 0; i < (header >> 13) % 16 + 4; ++i, lengths >>= 3)
    share += (128 >> lengths % 8) % 128;
  return share == 128;
}

}  // namespace

class GzipSegments::Inflater {
 public:
  explicit Inflater(std::string_view stored, int window_bits = -MAX_WBITS) : stored_(stored) {
    if (inflateInit2(&stream_, window_bits) != Z_OK) throw std::bad_alloc();
  }
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater() { inflateEnd(&stream_); }

  // Returns its length in bits, or 0.
  int64_t read_gzip_header() {
    Bytef none = 0;
    read_from(0);
    stream_.next_out = &none;
    return inflate(&stream_, Z_BLOCK) == Z_OK && is_between_blocks() ? bit() : 0;
  }

  // From the segment's first bit to where the next segment will guess: the first likely block from
  // `limit` on. Returns whether that was all deflate.
  bool unpack(Segment& segment, const std::string& before, int64_t limit, std::vector<char>& text) {
    const auto skipped = static_cast<int>(segment.first_bit % 8);
    const auto* window = reinterpret_cast<const Bytef*>(before.data());
    if (segment.first_bit / 8 >= std::ssize(stored_) || inflateReset(&stream_) != Z_OK)
      return false;
    const int first_byte = static_cast<unsigned char>(stored_[segment.first_bit / 8]);
    read_from(segment.first_bit / 8 + 1);
    if (inflatePrime(&stream_, 8 - skipped, first_byte >> skipped) != Z_OK ||
        inflateSetDictionary(&stream_, window, static_cast<uInt>(before.size())) != Z_OK)
      return false;
    for (segment.size = 0; segment.size < most_text;) {
      if (segment.size == text.size()) text.resize(text.size() + enough_text / 4);
      stream_.next_out = reinterpret_cast<Bytef*>(&text[segment.size]);
      stream_.avail_out = static_cast<uInt>(text.size() - segment.size);
      if (inflate(&stream_, Z_BLOCK) != Z_OK) return false;
      segment.size = text.size() - stream_.avail_out;
      if (!is_between_blocks()) continue;
      segment.end_bit = bit();
      segment.is_last = (stream_.data_type & 64) != 0;
      if (segment.is_last || segment.size >= enough_text || bit() >= limit + segment_bits / 2 ||
          (bit() >= limit && may_start_block(stored_, bit())))
        return true;
    }
    return false;
  }

 private:
  void read_from(int64_t byte) {
    stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(stored_.data() + byte));
    stream_.avail_in = static_cast<uInt>(stored_.size() - byte);
  }
  bool is_between_blocks() const { return (stream_.data_type & 128) != 0; }
  int64_t bit() const {
    return 8 * (std::ssize(stored_) - stream_.avail_in) - stream_.data_type % 64;
  }

  std::string_view stored_;
  z_stream stream_{};
};

int64_t GzipSegments::wanted() {
  return (thread_count() + 1) * segment_bytes;
}

void GzipSegments::guess(std::string_view stored, int64_t index, Segment& segment) {
  static const std::array<std::string, 2> made_up = make_up_texts();
  Inflater inflater(stored);
  const int64_t limit = (index + 1) * segment_bits;
  const int64_t end = std::min(limit - segment_bits / 2, 8 * std::ssize(stored));
  for (int64_t bit = index * segment_bits; bit < end; ++bit) {
    if (!may_start_block(stored, bit)) continue;
    segment.first_bit = bit;
    if (inflater.unpack(segment, made_up[0], limit, segment.text) &&
        inflater.unpack(segment, made_up[1], limit, segment.other_text))
      return;
  }
  segment.first_bit = -1;
}

void GzipSegments::resolve(Segment& segment, std::size_t first, std::size_t end) {
  char* text = segment.text.data();
  const char* other_text = segment.other_text.data();
  const char* before = segment.before.data();
  for (std::size_t i = first; i < end; ++i) {
    const std::size_t low = static_cast<unsigned char>(text[i]);
    const std::size_t other = static_cast<unsigned char>(other_text[i]);
    const std::size_t high = other > low ? other - 1 : other;
    const std::array either{before[(256 * high + low) % window_bytes], text[i]};
    text[i] = either[low == other ? 1 : 0];  // A branch would often be mispredicted.
  }
}

std::vector<std::string_view> GzipSegments::unpack(std::string_view stored) {
  const int64_t origin = 8 * offset();
  if (bit_ == 0) bit_ = Inflater(stored, 16 + MAX_WBITS).read_gzip_header();
  segments_.resize(thread_count());
  parallel_for(std::ssize(segments_), [&](int64_t i) {
    Segment& segment = segments_[i];
    if (i > 0) return guess(stored, i, segment);
    segment.first_bit = bit_ - origin;
    if (bit_ == 0 || !Inflater(stored).unpack(segment, before_, segment_bits, segment.text))
      segment.first_bit = -1;
  });

  // Only a segment's end is needed for the next, so only that is resolved in turn.
  const auto unresolved = [](const Segment& of) {
    return of.size - std::min(of.size, window_bytes);
  };
  std::vector<std::string_view> texts;
  for (Segment& segment : segments_) {
    if (segment.first_bit != bit_ - origin) break;
    segment.before = std::string(window_bytes - before_.size(), 0) + before_;
    if (!texts.empty()) resolve(segment, unresolved(segment), segment.size);
    before_ += texts.emplace_back(segment.text.data(), segment.size).substr(unresolved(segment));
    before_.erase(0, before_.size() - std::min(before_.size(), window_bytes));
    bit_ = origin + segment.end_bit;
    if (segment.is_last) break;
  }
  parallel_for(std::ssize(texts), [&](int64_t i) {
    Segment& segment = segments_[i];
    if (i > 0) resolve(segment, 0, unresolved(segment));
    segment.checksum = crc32_z(0, reinterpret_cast<const Bytef*>(texts[i].data()), segment.size);
  });
  for (const Segment& segment : std::span(segments_).first(texts.size())) {
    checksum_ = crc32_combine(checksum_, segment.checksum, static_cast<z_off_t>(segment.size));
    size_ += static_cast<std::uint32_t>(segment.size);
  }

  if (texts.empty()) {
    state = State::stuck;
  } else if (segments_[texts.size() - 1].is_last) {
    check_trailer(stored, origin);
  }
  return texts;
}

void GzipSegments::check_trailer(std::string_view stored, int64_t origin) {
  const int64_t first_bit = (bit_ + 7) / 8 * 8 - origin;
  bit_ = origin + first_bit + 64;
  if (first_bit + 64 > 8 * std::ssize(stored)) {
    state = State::stuck;
  } else {
    const bool holds = bits_at(stored, first_bit) == (std::uint64_t{size_} << 32 | checksum_);
    state = holds ? State::ended : State::damaged;
  }
}

}  // namespace reprise::harness
