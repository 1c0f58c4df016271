#pragma once

#include "reference/motif/model.hpp"

namespace reprise::motif {

// In the context that favours it most, on either strand.
double best_score(std::span<const Column> log_theta, const Background& background);

// The upper tail of a matrix's scores in random text from the background, over both strands. It is
// a convolution of the columns, for each context. Scores are rounded up to a grid, so no p-value is
// too small.
class ScoreTail {
 public:
  // A higher order has many contexts, and a coarser grid.
  static double steps_per_bit(const Background& background) {
    return background.order == 0 ? 512 : 128;
  }

  // It covers the scores from `lowest` up.
  ScoreTail(std::span<const Column> log_theta, const Background& background, double lowest);

  double p_value(double score) const;

  // The lowest threshold that at most this share of windows reach. It is infinite if even the best
  // word is too common.
  static double threshold(std::span<const Column> log_theta, const Background& background,
                          double p_value);

 private:
  double steps_per_bit_;
  double best_;
  bool is_whole_ = true;
  std::vector<double> tail_;  // By steps below the best score.
};

}  // namespace reprise::motif
