#include "reference/motif/significance.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace reprise::motif {
namespace {

// In steps. Far above the rounding of a sum of columns.
constexpr double guard = 1e-6;

Column scores_of(const Column& log_theta, const Column& log_p) {
  Column scores{};
  std::ranges::transform(log_theta, log_p, scores.begin(), std::minus());
  return scores;
}

}  // namespace

double best_score(std::span<const Column> log_theta, const Column& log_p) {
  double best = 0;
  for (const Column& column : log_theta) best += std::ranges::max(scores_of(column, log_p));
  return best;
}

ScoreTail::ScoreTail(std::span<const Column> log_theta, const Column& log_p, double lowest)
    : best_(best_score(log_theta, log_p)), is_whole_(true), tail_{1} {
  const auto most = static_cast<std::size_t>(std::max(0.0, best_ - lowest) * steps_per_bit + 2);
  for (const Column& column : log_theta) {
    const Column scores = scores_of(column, log_p);
    const auto steps_below = [&](double score) {
      return static_cast<std::size_t>((std::ranges::max(scores) - score) * steps_per_bit);
    };
    const std::size_t size = tail_.size() + steps_below(std::ranges::min(scores));
    is_whole_ = is_whole_ && size <= most;
    std::vector<double> next(std::min(size, most));
    for (int base = 0; base < 4; ++base) {
      const std::size_t shift = steps_below(scores[base]);
      const double p = std::exp2(log_p[base]);
      for (std::size_t i = 0; i < tail_.size() && i + shift < next.size(); ++i)
        next[i + shift] += p * tail_[i];
    }
    tail_ = std::move(next);
  }
  std::partial_sum(tail_.begin(), tail_.end(), tail_.begin());
}

double ScoreTail::p_value(double score) const {
  const double steps = std::max(0.0, (best_ - score) * steps_per_bit + guard);
  return std::min(1.0, tail_[std::min(static_cast<std::size_t>(steps), tail_.size() - 1)]);
}

double ScoreTail::threshold(std::span<const Column> log_theta, const Column& log_p,
                            double p_value) {
  const double best = best_score(log_theta, log_p);
  for (int depth = 8;; depth *= 2) {
    const ScoreTail scores(log_theta, log_p, best - depth);
    const auto too_common = std::ranges::upper_bound(scores.tail_, p_value * (1 + 1e-12));
    if (too_common == scores.tail_.begin()) return INFINITY;
    if (too_common != scores.tail_.end())
      return best -
             (static_cast<double>(too_common - scores.tail_.begin()) - 2 * guard) / steps_per_bit;
    if (scores.is_whole_) return best - depth - 1;
  }
}

}  // namespace reprise::motif
