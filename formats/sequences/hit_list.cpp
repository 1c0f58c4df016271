#include "formats/sequences/hit_list.hpp"

#include <fmt/compile.h>

#include <algorithm>

namespace reprise::harness {
namespace {

// A spreadsheet would run a name that starts like a formula.
const char* quote_for(const std::string& name) {
  return name.find_first_of("=+-@\"") == 0 ? "'" : "";
}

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
  if (format == HitFormat::bed) {
    fmt::format_to(fmt::appender(out), FMT_COMPILE("{}\t{}\t{}\t{}\t{:.4f}\t{}\n"), record.name,
                   start, start + width, matrix.id, hit.score, strand);
    return;
  }
  fmt::format_to(
      fmt::appender(out), FMT_COMPILE("{}{}\t{}{}\t{}{}\t{}\t{}\t{}\t{:.6f}\t{:.3g}\t\t"),
      quote_for(matrix.id), matrix.id, quote_for(matrix.name), matrix.name, quote_for(record.name),
      record.name, start + 1, start + width, strand, hit.score, hit.p_value);
  for (std::int64_t j = 0; j < width; ++j)
    out.push_back(hit.is_minus ? "TGCA"[hit.window[width - 1 - j]] : "ACGT"[hit.window[j]]);
  out.push_back('\n');
}

}  // namespace reprise::harness
