#include "formats/sequences/fasta.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "harness/core/support/errors.hpp"
#include "harness/core/support/text.hpp"
#include "reference/support/threads.hpp"

namespace reprise::harness {
namespace {

constexpr std::size_t longest_name = 1000;
constexpr std::size_t kept_header = 4 * longest_name;
constexpr std::uint8_t blank = other_letter + 1;
constexpr std::uint8_t special = other_letter + 2;

constexpr std::array<std::uint8_t, 256> codes = [] {
  std::array<std::uint8_t, 256> table{};
  table.fill(special);
  for (const char letter : std::string_view(" \t\r\n")) table[letter] = blank;
  for (const char letter : std::string_view("-.*")) table[letter] = other_letter;
  for (std::uint8_t code = 0; const char letter : std::string_view("ACGTNRYSWKMBDHVX")) {
    table[letter] = table[letter + 'a' - 'A'] = std::min(code++, other_letter);
  }
  return table;
}();

std::string fault_of(char letter) {
  const std::string shown = printable(std::string(1, letter));
  if (letter == 'U' || letter == 'u') return "it holds U. For RNA, write T in its place";
  return fmt::format("'{}' is no IUPAC letter of DNA", shown);
}

constexpr std::size_t run_length = 16;

// Codes `run_length` letters in vector instructions. Returns how many come before the first that is
// not A, C, G, T or N.
std::size_t code_run(const char* text, std::uint8_t* bases) {
  using Run = std::uint8_t __attribute__((vector_size(run_length)));
  Run letters;
  std::memcpy(&letters, text, run_length);
  const Run lower = letters | ('a' - 'A');
  const auto is_n = lower == 'n';
  const auto is_known = (lower == 'a') | (lower == 'c') | (lower == 'g') | (lower == 't') | is_n;
  // In ASCII, these bits of the four letters count from 0 to 3, and those of N give 0.
  const Run coded = ((letters >> 1 ^ letters >> 2) & 3) | (Run(is_n) & other_letter);
  std::memcpy(bases, &coded, run_length);
  const auto [front, back] = std::bit_cast<std::array<std::uint64_t, 2>>(is_known);
  if ((front & back) == UINT64_MAX) return run_length;
  return front != UINT64_MAX ? std::countr_one(front) / 8 : 8 + std::countr_one(back) / 8;
}

}  // namespace

// Some of the text, decoded by itself.
class FastaReader::Piece {
 public:
  // Stops at a fault.
  void decode(const Place& from) {
    if (room_.size() <= text.size()) room_.resize(text.size() + 1);
    start = end = from;
    records.clear();
    fault.clear();
    lines = 0;
    count_ = 0;
    for (std::string_view left = text; !left.empty() && fault.empty();)
      left.remove_prefix(end.line == Place::Line::sequence ? take_sequence(left) : take_line(left));
  }
  void end_record() { room_[count_++] = other_letter; }
  std::span<const std::uint8_t> bases() const { return {room_.data(), count_}; }

  std::string_view text;
  Place start, end;
  std::vector<FastaRecord> records;  // They start within `bases`, and may lack names.
  std::int64_t lines = 0;
  std::string fault;

 private:
  // Each of these returns how many characters it took.
  std::size_t take_sequence(std::string_view left) {
    const char first = left.front();
    const std::uint8_t code = codes[static_cast<unsigned char>(first)];
    if (first == '>') {
      if (std::exchange(end.has_record, true)) end_record();
      end.line = Place::Line::header;
    } else if (first == ';' || first == '#') {
      end.line = Place::Line::comment;
    } else if (code == blank) {
      lines += first == '\n' ? 1 : 0;
    } else if (!end.has_record) {
      fault = first == '@' ? "it starts like FASTQ, and FASTA is needed"
                           : "FASTA is plain or gzipped text that starts with a line like >name. "
                             "Put # before a title";
    } else if (code == special) {
      fault = fault_of(first);
    } else {
      return take_letters(left);
    }
    return 1;
  }

  // Up to the first special character.
  std::size_t take_letters(std::string_view left) {
    std::uint8_t* next = room_.data() + count_;
    std::size_t taken = 0;
    std::int64_t line_ends = 0;
    while (taken < left.size()) {
      if (left.size() - taken >= run_length) {
        const std::size_t known = code_run(&left[taken], next);
        taken += known;
        next += known;
        if (known == run_length) continue;
      }
      const std::uint8_t code = codes[static_cast<unsigned char>(left[taken])];
      if (code == special) break;
      line_ends += left[taken++] == '\n' ? 1 : 0;
      *next = code;
      next += code != blank ? 1 : 0;
    }
    lines += line_ends;
    count_ = next - room_.data();
    return taken;
  }

  // Of a header or a comment, up to its end.
  std::size_t take_line(std::string_view left) {
    const std::size_t length =
        std::ranges::find_if(left, [](char c) { return c == '\n' || c == '\r'; }) - left.begin();
    const bool is_header = end.line == Place::Line::header;
    if (is_header) end.header += left.substr(0, std::min(length, kept_header - end.header.size()));
    if (length == left.size()) return length;
    if (is_header) name_record();
    end.line = Place::Line::sequence;
    return length;
  }

  void name_record() {
    const auto is_space = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
    const auto first = std::ranges::find_if_not(end.header, is_space);
    const std::string name(first, std::find_if(first, end.header.end(), is_space));
    if (name.size() > longest_name)
      fault = fmt::format("a name is longer than {} characters", longest_name);
    records.push_back({printable(name), static_cast<std::int64_t>(count_)});
    end.header.clear();
  }

  std::vector<std::uint8_t> room_;
  std::size_t count_ = 0;
};

FastaReader::FastaReader(const Path& path) : path_(path), text_(path) {}

FastaReader::~FastaReader() = default;

// Each piece is decoded on the guess that it starts within a sequence.
void FastaReader::decode_more() {
  const int count = text_.advance(thread_count() == 1 ? 1 : 4 * thread_count());
  pieces_.resize(std::max<std::size_t>({pieces_.size(), static_cast<std::size_t>(count), 1}));
  parallel_for(count, [&](std::int64_t i) {
    Piece& piece = pieces_[i];
    piece.text = text_.read(static_cast<int>(i));
    if (i == 0 && !has_begun_ && piece.text.starts_with("\xEF\xBB\xBF"))
      piece.text.remove_prefix(3);
    piece.decode(i == 0 ? place_ : Place());
  });
  has_begun_ = true;
  for (Piece& piece : std::span(pieces_).first(count)) {
    if (piece.start != place_) piece.decode(place_);
    accept(piece);
  }
  std::ranges::reverse(unread_);
  if (count > 0) return;

  if (!place_.has_record)
    throw InputError(fmt::format("'{}' holds no FASTA record", path_.string()));
  Piece& last = pieces_.front();
  last.text = "\n";
  last.decode(place_);
  last.end_record();
  accept(last);
  has_ended_ = true;
}

void FastaReader::accept(Piece& piece) {
  lines_ += piece.lines;
  if (!piece.fault.empty())
    throw InputError(fmt::format("'{}', line {}: {}", path_.string(), lines_ + 1, piece.fault));
  for (auto& [name, start] : piece.records) {
    ++record_count_;
    records.push_back({name.empty() ? fmt::format("record_{}", record_count_) : std::move(name),
                       decoded_ + start});
  }
  place_ = piece.end;
  decoded_ += std::ssize(piece.bases());
  unread_.push_back(piece.bases());
}

std::int64_t FastaReader::read(std::span<std::uint8_t> bases) {
  std::size_t filled = 0;
  while (filled < bases.size() && !(has_ended_ && unread_.empty())) {
    if (unread_.empty()) decode_more();
    std::vector<std::pair<std::span<const std::uint8_t>, std::uint8_t*>> copies;
    while (filled < bases.size() && !unread_.empty()) {
      std::span<const std::uint8_t>& next = unread_.back();
      const std::size_t size = std::min(next.size(), bases.size() - filled);
      copies.emplace_back(next.first(size), &bases[filled]);
      filled += size;
      next = next.subspan(size);
      if (next.empty()) unread_.pop_back();
    }
    parallel_for(std::ssize(copies),
                 [&](std::int64_t i) { std::ranges::copy(copies[i].first, copies[i].second); });
  }
  return static_cast<std::int64_t>(filled);
}

}  // namespace reprise::harness
