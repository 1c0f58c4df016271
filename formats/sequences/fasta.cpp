#include "formats/sequences/fasta.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <sstream>

#include "harness/core/support/errors.hpp"
#include "harness/core/support/text.hpp"

namespace reprise::harness {
namespace {

constexpr std::size_t buffer_bytes = 1 << 18;
constexpr std::size_t longest_name = 1000;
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

// Several times as fast as std::count, as lines are long.
std::int64_t count_lines(std::string_view text) {
  std::int64_t lines = 0;
  for (auto at = text.find('\n'); at != std::string_view::npos; at = text.find('\n', at + 1))
    ++lines;
  return lines;
}

constexpr std::size_t run_length = 16;

// Codes `run_length` letters in vector instructions, if all are A, C, G or T.
bool copy_plain_run(std::string_view text, std::uint8_t* bases) {
  using Run = std::uint8_t __attribute__((vector_size(run_length)));
  if (text.size() < run_length) return false;
  Run letters;
  std::memcpy(&letters, text.data(), run_length);
  const Run lower = letters | ('a' - 'A');
  const auto is_base = (lower == 'a') | (lower == 'c') | (lower == 'g') | (lower == 't');
  const auto [front, back] = std::bit_cast<std::array<std::int64_t, 2>>(is_base);
  if ((front & back) != -1) return false;
  // In ASCII, these bits of the four letters count from 0 to 3.
  const Run coded = (letters >> 1 ^ letters >> 2) & 3;
  std::memcpy(bases, &coded, run_length);
  return true;
}

}  // namespace

FastaReader::FastaReader(const Path& path) : path_(path), file_(path), buffer_(buffer_bytes) {
  refill();
  if (text_.starts_with("\xEF\xBB\xBF")) text_.remove_prefix(3);
}

bool FastaReader::refill() {
  lines_before_ += count_lines(filled_);
  text_ = filled_ = file_.read(buffer_);
  return !text_.empty();
}

void FastaReader::refuse(const std::string& fault) const {
  const std::int64_t line =
      lines_before_ + count_lines(filled_.substr(0, filled_.size() - text_.size())) + 1;
  throw InputError(fmt::format("'{}', line {}: {}", path_.string(), line, fault));
}

// Up to the first special character. Line ends take no branch.
std::uint8_t* FastaReader::copy_letters(std::uint8_t* next, std::uint8_t* end) {
  const std::string_view text = text_.substr(0, end - next);
  for (std::size_t first = 0; first < text.size(); first += run_length) {
    const std::string_view run = text.substr(first, run_length);
    if (copy_plain_run(run, next)) {
      next += run_length;
      continue;
    }
    for (std::size_t i = 0; i < run.size(); ++i) {
      const std::uint8_t code = codes[static_cast<unsigned char>(run[i])];
      if (code == special) {
        text_.remove_prefix(first + i);
        return next;
      }
      *next = code;
      next += code != blank ? 1 : 0;
    }
  }
  text_.remove_prefix(text.size());
  return next;
}

void FastaReader::take_header() {
  std::string name;
  std::istringstream(header_) >> name;
  if (name.size() > longest_name)
    refuse(fmt::format("a name is longer than {} characters", longest_name));
  records.back().name = name.empty() ? fmt::format("record_{}", record_count_) : printable(name);
  header_.clear();
}

std::int64_t FastaReader::read(std::span<std::uint8_t> bases) {
  std::uint8_t* next = bases.data();
  std::uint8_t* const end = next + bases.size();
  while (next < end && state_ != State::ended) {
    if (text_.empty() && !refill()) {
      if (record_count_ == 0)
        throw InputError(fmt::format("'{}' holds no FASTA record", path_.string()));
      if (state_ == State::in_header) take_header();
      *next++ = other_letter;
      state_ = State::ended;
    } else if (state_ == State::in_header || state_ == State::in_comment) {
      const std::size_t length = std::min(text_.find_first_of("\r\n"), text_.size());
      if (state_ == State::in_header && header_.size() < 2 * longest_name)
        header_ += text_.substr(0, length);
      text_.remove_prefix(length);
      if (text_.empty()) continue;
      if (state_ == State::in_header) take_header();
      state_ = record_count_ > 0 ? State::in_sequence : State::before_records;
    } else if (const char first = text_.front(); first == '>') {
      if (record_count_++ > 0) *next++ = other_letter;
      records.push_back({"", position_ + (next - bases.data())});
      text_.remove_prefix(1);
      state_ = State::in_header;
    } else if (first == ';' || first == '#') {
      state_ = State::in_comment;
    } else if (const std::uint8_t code = codes[static_cast<unsigned char>(first)]; code == blank) {
      text_.remove_prefix(1);
    } else if (state_ == State::before_records) {
      refuse(first == '@' ? "it starts like FASTQ, and FASTA is needed"
                          : "FASTA is plain or gzipped text that starts with a line like >name. "
                            "Put # before a title");
    } else if (code == special) {
      refuse(fault_of(first));
    } else {
      next = copy_letters(next, end);
    }
  }
  position_ += next - bases.data();
  return next - bases.data();
}

}  // namespace reprise::harness
