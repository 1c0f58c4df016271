#pragma once

#include <algorithm>

#include "reference/motif/model.hpp"

namespace reprise::motif {

// In the context that favours it most, on any of the strands.
double best_score(std::span<const Column> log_theta, const Background& background, int strands = 2);

// The upper tail of a matrix's scores in random text from the background, over the strands. It is
// a convolution of the columns, for each context. Scores are rounded up to a grid, so no p-value is
// too small.
class ScoreTail {
 public:
  // A higher order has many contexts, and a coarser grid.
  static double steps_per_bit(const Background& background) {
    return background.order == 0 ? 512 : 128;
  }

  ScoreTail() = default;
  // It covers the scores from `lowest` up.
  ScoreTail(std::span<const Column> log_theta, const Background& background, double lowest,
            int strands = 2);

  double p_value(double score) const { return p_value_at(step_of(score)); }

  // The grid, from the best score down.
  std::size_t steps() const { return tail_.size(); }
  std::size_t step_of(double score) const;
  double p_value_at(std::size_t step) const { return std::min(1.0, tail_[step]); }

  // The lowest threshold that at most this share of windows reach. It is infinite if even the best
  // word is too common.
  static double threshold(std::span<const Column> log_theta, const Background& background,
                          double p_value, int strands = 2);

 private:
  double steps_per_bit_ = 0;
  double best_ = 0;
  bool is_whole_ = true;
  std::vector<double> tail_;  // By steps below the best score.
};

}  // namespace reprise::motif
