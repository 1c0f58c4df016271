#pragma once

#include "formats/gzip_file.hpp"

namespace reprise::harness {

// Any other letter, and the mark after each record.
inline constexpr std::uint8_t other_letter = 4;

struct FastaRecord {
  std::string name;        // The first word of its header.
  std::int64_t start = 0;  // In all records together.
};

// Reads plain or gzipped FASTA piece by piece, with A, C, G and T as 0 to 3.
// Every failure is an InputError that names the file, and the line if there is one.
class FastaReader {
 public:
  explicit FastaReader(const Path& path);

  // Fills `bases`, unless the file ends. Returns how many it wrote.
  std::int64_t read(std::span<std::uint8_t> bases);

  // Those that have begun. The caller may erase them.
  std::vector<FastaRecord> records;

 private:
  enum class State { before_records, in_comment, in_header, in_sequence, ended };

  bool refill();
  std::uint8_t* copy_letters(std::uint8_t* next, std::uint8_t* end);
  void take_header();
  [[noreturn]] void refuse(const std::string& fault) const;

  Path path_;
  GzipFile file_;
  std::vector<char> buffer_;
  std::string_view text_;  // What is left of the buffer.
  std::string_view filled_;
  std::int64_t lines_before_ = 0;
  std::int64_t position_ = 0;
  std::int64_t record_count_ = 0;
  State state_ = State::before_records;
  std::string header_;
};

}  // namespace reprise::harness
