#pragma once

#include "formats/sequences/hit_list.hpp"
#include "reference/motif/q_values.hpp"

namespace reprise::harness::motif_adapter {

// Some hits in order, with the records and the bases that cover them.
struct HitBatch {
  // Worth a thread, and its text fits the second-level cache.
  static constexpr std::int64_t usual_size = 1 << 12;

  HitBatch part(std::int64_t first, std::int64_t end) const {
    return {keys.subspan(first, end - first), scores.subspan(first, end - first), records, text};
  }

  std::span<const motif::Key> keys;
  std::span<const double> scores;
  std::span<const FastaRecord> records;
  motif::Fragment text;
};

struct HitWriter {
  bool lists(const motif::Significance::Values& values) const {
    return !q_value || values.q <= *q_value;
  }

  // Returns the number of lines. Several threads may call this.
  std::int64_t append(fmt::memory_buffer& out, const HitBatch& hits) const {
    const bool needs_values = format == HitFormat::tsv || q_value;
    std::vector<motif::Significance::Values> all;
    if (needs_values) all = significance->of(hits.keys, hits.scores);
    std::int64_t lines = 0;
    for (std::size_t i = 0; i < hits.keys.size(); ++i) {
      const auto values = needs_values ? all[i] : motif::Significance::Values();
      if (!lists(values)) continue;
      const std::int64_t position = motif::start_of(hits.keys[i]);
      const int pattern = motif::pattern_of(hits.keys[i]);
      append_hit(out, format,
                 {matrices[pattern / 2], position, pattern % 2 == 1, hits.scores[i], values.p,
                  values.q, hits.text.bases + (position - hits.text.first)},
                 hits.records);
      ++lines;
    }
    return lines;
  }

  HitFormat format;
  std::span<const MotifMatrix> matrices;
  const motif::Significance* significance;  // For tsv, or with a q_value.
  std::optional<double> q_value;            // The most that is listed.
};

}  // namespace reprise::harness::motif_adapter
