#include "harness/workloads/motif/hit_files.hpp"

#include "harness/core/arrays/npy_header.hpp"
#include "harness/workloads/motif/hit_writer.hpp"
#include "reference/support/threads.hpp"

namespace reprise::harness::motif_adapter {
namespace {

// A wrong implementation's hits may be in any order, and of no pattern or place.
bool can_be_listed(const Scan& scan, const Arrays& outputs) {
  if (!output::keys.is_in(outputs)) return false;
  return std::ranges::all_of(output::keys(outputs), [&](motif::Key key) {
    return motif::pattern_of(key) < std::ssize(scan.model.patterns);
  });
}

motif::Significance significance_of(const Scan& scan, const HitBatch& hits) {
  motif::Significance significance(scan.model, scan.strands);
  scan.sequence.each_piece(0, scan.sequence.size(), [&](const motif::Fragment& piece) {
    significance.count_windows(piece);
  });
  parallel_ranges(std::ssize(hits.keys), HitBatch::usual_size, [&](auto first, auto end) {
    const HitBatch part = hits.part(first, end);
    significance.count_hits(part.keys, part.scores);
  });
  significance.rank();
  return significance;
}

// The score, p-value and q-value of each hit that is listed.
std::vector<double> values_of(const HitWriter& writer, const HitBatch& hits) {
  std::vector<double> rows;
  for (auto score = hits.scores.begin();
       const auto& values : writer.significance->of(hits.keys, hits.scores)) {
    if (writer.lists(values)) rows.insert(rows.end(), {*score, values.p, values.q});
    ++score;
  }
  return rows;
}

std::string text_of(const Scan& scan, const HitWriter& writer, HitBatch all) {
  std::string text = hit_heading(writer.format);
  scan.sequence.each_piece(0, scan.sequence.size(), [&](const motif::Fragment& piece) {
    constexpr std::int64_t size = HitBatch::usual_size;
    const auto in_piece = std::ranges::find_if(all.keys,
                                               [&](motif::Key key) {
                                                 return motif::start_of(key) < piece.begin ||
                                                        motif::start_of(key) >= piece.end;
                                               }) -
                          all.keys.begin();
    all.text = piece;
    std::vector<fmt::memory_buffer> parts((in_piece + size - 1) / size);
    parallel_ranges(in_piece, size, [&](auto first, auto end) {
      writer.append(parts[first / size], all.part(first, end));
    });
    for (const fmt::memory_buffer& part : parts) text.append(part.data(), part.size());
    all = all.part(in_piece, std::ssize(all.keys));
  });
  return text;
}

}  // namespace

Problem::Files hit_files(const Scan& scan, const Arrays& /*inputs*/, const Arrays& outputs) {
  if (!can_be_listed(scan, outputs)) return {};
  const HitBatch hits{output::keys(outputs), output::scores(outputs), scan.sequence.records()};
  const motif::Significance significance = significance_of(scan, hits);
  const HitWriter bed{HitFormat::bed, scan.matrices, &significance, scan.q_value};
  const HitWriter tsv{HitFormat::tsv, scan.matrices, &significance, scan.q_value};
  const std::vector<double> values = values_of(bed, hits);
  Problem::Files files;
  files["hits.bed"] = text_of(scan, bed, hits);
  files["hits.tsv"] = text_of(scan, tsv, hits);
  files["significance.npy"] = npy_of(Array::of({std::ssize(values) / 3, 3}, values));
  return files;
}

Listed listed_hits(const Scan& scan, const Arrays& outputs) {
  if (!can_be_listed(scan, outputs)) return {};
  const HitBatch hits{output::keys(outputs), output::scores(outputs)};
  const motif::Significance significance = significance_of(scan, hits);
  const HitWriter writer{HitFormat::bed, scan.matrices, &significance, scan.q_value};
  return {std::ssize(values_of(writer, hits)) / 3, scan.warnings_of(significance, scan.matrices)};
}

}  // namespace reprise::harness::motif_adapter
