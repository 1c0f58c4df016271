#include "harness/workloads/motif/hit_text.hpp"

#include <fmt/compile.h>

#include <algorithm>

namespace reprise::harness::motif_adapter {
namespace {

using namespace motif;

// A spreadsheet would run a name that starts like a formula.
const char* quote_for(const std::string& name) {
  return name.find_first_of("=+-@\"") == 0 ? "'" : "";
}

}  // namespace

HitWriter::HitWriter(HitFormat format, const Model& model, const std::vector<Matrix>& matrices)
    : format_(format), model_(model), matrices_(matrices) {
  for (std::size_t i = 0; format == HitFormat::tsv && i < matrices.size(); ++i) {
    const Pattern& pattern = model.patterns[2 * i];
    tails_.emplace_back(model.columns_of(pattern), model.background, pattern.threshold);
  }
}

std::string HitWriter::heading() const {
  if (format_ == HitFormat::bed) return "";
  return "motif_id\tmotif_alt_id\tsequence_name\tstart\tstop\tstrand\tscore\tp-value\tq-"
         "value\tmatched_sequence\n";
}

std::string HitWriter::lines(std::span<const Key> keys, std::span<const double> scores,
                             std::span<const FastaRecord> records, const Fragment& text) const {
  fmt::memory_buffer out;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const std::int64_t position = motif::start_of(keys[i]);
    const FastaRecord& record =
        *(std::ranges::upper_bound(records, position, {}, &FastaRecord::start) - 1);
    const int pattern = pattern_of(keys[i]);
    const Matrix& matrix = matrices_[pattern / 2];
    const int width = model_.patterns[pattern].width;
    const std::int64_t start = position - record.start;
    const char strand = "+-"[pattern % 2];
    if (format_ == HitFormat::bed) {
      fmt::format_to(fmt::appender(out), FMT_COMPILE("{}\t{}\t{}\t{}\t{:.4f}\t{}\n"), record.name,
                     start, start + width, matrix.id, scores[i], strand);
      continue;
    }
    fmt::format_to(fmt::appender(out),
                   FMT_COMPILE("{}{}\t{}{}\t{}{}\t{}\t{}\t{}\t{:.6f}\t{:.3g}\t\t"),
                   quote_for(matrix.id), matrix.id, quote_for(matrix.name), matrix.name,
                   quote_for(record.name), record.name, start + 1, start + width, strand, scores[i],
                   tails_[pattern / 2].p_value(scores[i]));
    for (int j = 0; j < width; ++j)
      out.push_back(strand == '+' ? "ACGT"[text.at(position + j)]
                                  : "TGCA"[text.at(position + width - 1 - j)]);
    out.push_back('\n');
  }
  return fmt::to_string(out);
}

}  // namespace reprise::harness::motif_adapter
