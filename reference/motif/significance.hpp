#pragma once

#include "reference/motif/model.hpp"

namespace reprise::motif {

// Under a background of order 0, whose four bases have `log_p`.
double best_score(std::span<const Column> log_theta, const Column& log_p);

// The upper tail of a matrix's scores under a background of order 0, as a convolution of its
// columns. Scores are rounded up to a grid, so no p-value is too small.
class ScoreTail {
 public:
  static constexpr double steps_per_bit = 512;

  // `log_p` is of the four bases. It covers the scores from `lowest` up.
  ScoreTail(std::span<const Column> log_theta, const Column& log_p, double lowest);

  double p_value(double score) const;

  // The lowest threshold that at most this share of windows reach. It is infinite if even the best
  // word is too common.
  static double threshold(std::span<const Column> log_theta, const Column& log_p, double p_value);

 private:
  double best_ = 0;
  bool is_whole_ = false;
  std::vector<double> tail_;  // By steps below the best score.
};

}  // namespace reprise::motif
