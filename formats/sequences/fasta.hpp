#pragma once

#include "formats/sequences/text_pieces.hpp"

namespace reprise::harness {

// Any other letter, and the mark after each record.
inline constexpr std::uint8_t other_letter = 4;

struct FastaRecord {
  std::string name;        // The first word of its header.
  std::int64_t start = 0;  // In all records together.
};

// Reads plain or gzipped FASTA piece by piece, with A, C, G and T as 0 to 3. It uses the threads of
// a Threads in scope. Every failure is an InputError that names the file, and the line if there is
// one.
class FastaReader {
 public:
  explicit FastaReader(const Path& path);
  ~FastaReader();

  // Fills `bases`, unless the file ends. Returns how many it wrote.
  std::int64_t read(std::span<std::uint8_t> bases);

  // Those that have begun, and perhaps some that follow. The caller may erase them.
  std::vector<FastaRecord> records;

 private:
  // Where in the file's grammar a piece of text starts or ends.
  struct Place {
    enum class Line { sequence, header, comment } line = Line::sequence;
    bool has_record = true;
    std::string header;  // So far.

    bool operator==(const Place&) const = default;
  };
  class Piece;

  void decode_more();
  void accept(Piece& piece);

  Path path_;
  TextPieces text_;
  std::vector<Piece> pieces_;
  std::vector<std::span<const std::uint8_t>> unread_;  // Of the pieces, the last one first.
  Place place_{.has_record = false};
  bool has_begun_ = false;
  bool has_ended_ = false;
  std::int64_t lines_ = 0;
  std::int64_t decoded_ = 0;
  std::int64_t record_count_ = 0;
};

}  // namespace reprise::harness
