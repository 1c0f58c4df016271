#include "reference/motif/scan.hpp"

#include <algorithm>
#include <cmath>

#include "reference/motif/background.hpp"

namespace reprise::motif {

void scan_every_window(const Model& model, const Fragment& fragment, Hits& hits) {
  const std::vector<double> terms =
      background_terms(model.background, fragment, fragment.begin, fragment.end + max_width);
  const int widest = std::ranges::max(model.patterns, {}, &Pattern::width).width;
  std::array<double, max_width + 1> background{};  // By width.
  for (std::int64_t start = fragment.begin; start < fragment.end; ++start) {
    for (int j = 0; j < widest; ++j)
      background[j + 1] = background[j] + terms[start - fragment.begin + j];
    const std::uint8_t* window = fragment.bases + (start - fragment.first);
    for (int index = 0; index < std::ssize(model.patterns); ++index) {
      const Pattern& pattern = model.patterns[index];
      if (std::isnan(background[pattern.width])) continue;
      double sum = 0;
      for (int j = 0; j < pattern.width; ++j) sum += model.log_theta[pattern.first + j][window[j]];
      if (const double score = sum - background[pattern.width]; score >= pattern.threshold) {
        hits.keys.push_back(key_of(start, index));
        hits.scores.push_back(score);
      }
    }
  }
}

}  // namespace reprise::motif

namespace reprise::reference {

void MotifScanner::scan(const motif::Fragment& fragment, const Sink& sink) const {
  motif::Hits hits;
  if (filter_.seed_length > 0) {
    motif::scan_with_lookahead(model_, filter_, fragment, hits);
  } else {
    motif::scan_every_window(model_, fragment, hits);
  }
  if (!hits.keys.empty()) sink(hits.keys, hits.scores);
}

}  // namespace reprise::reference
