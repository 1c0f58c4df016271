#include "formats/sequences/hit_list.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace reprise::harness {
namespace {

// Of all that a line holds beside names and letters.
constexpr std::size_t most_other_bytes = 256;
constexpr int most_digits = 32;

// Writes cells, each with a tab after it, into room that is known to be enough.
struct CellWriter {
  void add(std::string_view text) { end_cell(std::ranges::copy(text, next).out); }
  void add(char letter) {
    *next = letter;
    end_cell(next + 1);
  }
  void add(std::int64_t number) { end_cell(std::to_chars(next, next + most_digits, number).ptr); }
  // A spreadsheet would run a name that starts like a formula.
  void add_name(std::string_view name) {
    if (name.substr(0, 1).find_first_of("=+-@\"") == 0) *next++ = '\'';
    add(name);
  }
  void add_share(double share) {
    if (std::isnan(share)) return end_cell(next);
    end_cell(std::to_chars(next, next + most_digits, share, std::chars_format::general, 3).ptr);
  }
  // The digits of printf, which is several times slower. It is needed only next to a tie.
  template <int Decimals>
  void add_score(double score) {
    double scale = 1;
    for (int i = 0; i < Decimals; ++i) scale *= 10;
    const double halfway = std::abs(score) * scale + 0.5;
    auto digits = static_cast<std::uint32_t>(halfway < 1e9 ? halfway : 0);
    if (!(std::abs(halfway - digits - 0.5) < 0.499)) {
      return end_cell(
          std::to_chars(next, next + most_digits, score, std::chars_format::fixed, Decimals).ptr);
    }
    if (std::signbit(score)) *next++ = '-';
    next = std::to_chars(next, next + most_digits, digits / static_cast<std::uint32_t>(scale)).ptr;
    *next = '.';
    for (int place = Decimals; place > 0; --place, digits /= 10)
      next[place] = static_cast<char>('0' + digits % 10);
    end_cell(next + Decimals + 1);
  }
  void end_cell(char* end) {
    *end = '\t';
    next = end + 1;
  }

  char* next;
};

}  // namespace

std::string hit_heading(HitFormat format) {
  if (format == HitFormat::bed) return "";
  return "motif_id\tmotif_alt_id\tsequence_name\tstart\tstop\tstrand\tscore\tp-value\tq-"
         "value\tmatched_sequence\n";
}

void append_hit(fmt::memory_buffer& out, HitFormat format, const MotifHit& hit,
                std::span<const FastaRecord> records) {
  const FastaRecord& record =
      *(std::ranges::upper_bound(records, hit.position, {}, &FastaRecord::start) - 1);
  const MotifMatrix& matrix = hit.matrix;
  const std::int64_t width = std::ssize(matrix.counts);
  const std::int64_t start = hit.position - record.start;
  const char strand = hit.is_minus ? '-' : '+';
  const std::size_t before = out.size();
  out.resize(before + record.name.size() + matrix.id.size() + matrix.name.size() + width +
             most_other_bytes);
  CellWriter cells{out.data() + before};
  if (format == HitFormat::bed) {
    cells.add(record.name);
    cells.add(start);
    cells.add(start + width);
    cells.add(matrix.id);
    cells.add_score<4>(hit.score);
    cells.add(strand);
  } else {
    cells.add_name(matrix.id);
    cells.add_name(matrix.name);
    cells.add_name(record.name);
    cells.add(start + 1);
    cells.add(start + width);
    cells.add(strand);
    cells.add_score<6>(hit.score);
    cells.add_share(hit.p_value);
    cells.add_share(hit.q_value);
    for (std::int64_t j = 0; j < width; ++j)
      cells.next[j] = hit.is_minus ? "TGCA"[hit.window[width - 1 - j]] : "ACGT"[hit.window[j]];
    cells.end_cell(cells.next + width);
  }
  cells.next[-1] = '\n';
  out.resize(cells.next - out.data());
}

}  // namespace reprise::harness
