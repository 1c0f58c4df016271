#pragma once

#include "formats/sequences/hit_list.hpp"
#include "reference/motif/significance.hpp"

namespace reprise::harness::motif_adapter {

class HitWriter {
 public:
  HitWriter(HitFormat format, const motif::Model& model, std::span<const MotifMatrix> matrices)
      : format_(format), matrices_(matrices) {
    for (std::size_t i = 0; format == HitFormat::tsv && i < matrices.size(); ++i) {
      const motif::Pattern& pattern = model.patterns[2 * i];
      tails_.emplace_back(model.columns_of(pattern), model.background, pattern.threshold);
    }
  }

  // `records` and `text` must cover the hits. Several threads may call this.
  std::string lines(const motif::Hits& hits, std::span<const FastaRecord> records,
                    const motif::Fragment& text) const {
    fmt::memory_buffer out;
    for (std::size_t i = 0; i < hits.keys.size(); ++i) {
      const std::int64_t position = motif::start_of(hits.keys[i]);
      const int pattern = motif::pattern_of(hits.keys[i]);
      const double p_value = tails_.empty() ? 0 : tails_[pattern / 2].p_value(hits.scores[i]);
      append_hit(out, format_,
                 {matrices_[pattern / 2], position, pattern % 2 == 1, hits.scores[i], p_value,
                  text.bases + (position - text.first)},
                 records);
    }
    return fmt::to_string(out);
  }

 private:
  HitFormat format_;
  std::span<const MotifMatrix> matrices_;
  std::vector<motif::ScoreTail> tails_;
};

}  // namespace reprise::harness::motif_adapter
