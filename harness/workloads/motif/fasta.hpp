#pragma once

#include <zlib.h>

#include <memory>
#include <span>

#include "harness/support/files.hpp"

namespace reprise::harness::motifs {

struct Record {
  std::string name;        // The first word of its header.
  std::int64_t start = 0;  // In all records together.
};

// Reads plain or gzipped FASTA piece by piece, as the codes of reference/motif/model.hpp.
// Every failure is an InputError that names the file, and the line if there is one.
class FastaReader {
 public:
  explicit FastaReader(const Path& path);

  // Fills `bases`, unless the file ends. Returns how many it wrote.
  std::int64_t read(std::span<std::uint8_t> bases);

  // Those that have begun. The caller may erase them.
  std::vector<Record> records;

 private:
  enum class State { before_records, in_comment, in_header, in_sequence, ended };

  bool refill();
  std::uint8_t* copy_letters(std::uint8_t* next, std::uint8_t* end);
  void take_header();
  [[noreturn]] void refuse(const std::string& fault) const;

  Path path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::vector<char> buffer_;
  std::string_view text_;  // What is left of the buffer.
  std::string_view filled_;
  std::int64_t lines_before_ = 0;
  std::int64_t position_ = 0;
  std::int64_t record_count_ = 0;
  State state_ = State::before_records;
  std::string header_;
};

}  // namespace reprise::harness::motifs
