#include "reference/motif/significance.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

namespace reprise::motif {
namespace {

// In steps. Far above the rounding of a sum of columns.
constexpr double guard = 1e-6;

// One strand. Contexts are the full ones, counted from 0.
class Strand {
 public:
  // Viterbi's recursion, from the last column back.
  Strand(std::vector<Column> log_theta, const Background& background)
      : log_theta_(std::move(log_theta)),
        background_(background),
        contexts_(1U << 2 * background.order),
        rest_(log_theta_.size() + 1, std::vector<double>(contexts_)),
        gains_(log_theta_.size()) {
    for (std::size_t j = log_theta_.size(); j-- > 0;) {
      for (Context context = 0; context < contexts_; ++context)
        rest_[j][context] = std::ranges::max(prospects(j, context));
      gains_[j] = std::ranges::max(rest_[j]);
      for (double& rest : rest_[j]) rest -= gains_[j];
    }
  }

  double best() const { return std::accumulate(gains_.begin(), gains_.end(), 0.0); }

  // Adds the probabilities of falling each number of steps below `top`, up to `most` steps. Returns
  // whether no word falls further.
  bool add_to(std::vector<double>& shares, double top, double steps_per_bit,
              std::size_t most) const {
    bool is_whole = true;
    const auto add = [&](std::vector<double>& to, const std::vector<double>& from, double bits,
                         double p) {
      if (from.empty()) return;
      const auto shift = static_cast<std::size_t>(bits * steps_per_bit);
      is_whole = is_whole && from.size() + shift <= most;
      if (shift >= most) return;
      const std::size_t count = std::min(from.size(), most - shift);
      to.resize(std::max(to.size(), shift + count));
      for (std::size_t i = 0; i < count; ++i) to[i + shift] += p * from[i];
    };
    std::vector<std::vector<double>> by_context(contexts_);
    for (Context context = 0; context < contexts_; ++context)
      add(by_context[context], {1}, top - best() - rest_[0][context], probability_of(context));
    for (std::size_t j = 0; j < log_theta_.size(); ++j) {
      std::vector<std::vector<double>> next(contexts_);
      for (Context context = 0; context < contexts_; ++context) {
        const Column scores = prospects(j, context);
        for (int base = 0; base < 4; ++base)
          add(next[after(context, base)], by_context[context],
              std::ranges::max(scores) - scores[base], std::exp2(log_p(context)[base]));
      }
      by_context = std::move(next);
    }
    for (const std::vector<double>& part : by_context) add(shares, part, 0, 1);
    return is_whole;
  }

 private:
  Context after(Context context, int base) const { return (context << 2 | base) % contexts_; }
  const Column& log_p(Context context) const { return background_.log_p[contexts_ + context]; }

  // Each base's score in column j, with the best that can follow it.
  Column prospects(std::size_t j, Context context) const {
    Column scores{};
    for (int base = 0; base < 4; ++base)
      scores[base] =
          log_theta_[j][base] - log_p(context)[base] + rest_[j + 1][after(context, base)];
    return scores;
  }

  double probability_of(Context context) const {
    double bits = 0;
    for (Context word = contexts_ + context; word > no_context; word >>= 2)
      bits += background_.log_p[word >> 2][word % 4];
    return std::exp2(bits);
  }

  std::vector<Column> log_theta_;
  const Background& background_;
  Context contexts_;
  std::vector<std::vector<double>>
      rest_;  // By column and context: the best from there on, less the best context's.
  std::vector<double> gains_;
};

// At order 0 both have the same scores.
std::vector<Strand> strands_of(std::span<const Column> log_theta, const Background& background,
                               int count) {
  std::vector<Strand> strands{{{log_theta.begin(), log_theta.end()}, background}};
  if (background.order == 0 || count == 1) return strands;
  std::vector<Column> minus;
  for (const auto& [a, c, g, t] : std::views::reverse(log_theta)) minus.push_back({t, g, c, a});
  strands.emplace_back(minus, background);
  return strands;
}

}  // namespace

double best_score(std::span<const Column> log_theta, const Background& background, int strands) {
  const std::vector<Strand> scored = strands_of(log_theta, background, strands);
  return std::max(scored.front().best(), scored.back().best());
}

ScoreTail::ScoreTail(std::span<const Column> log_theta, const Background& background, double lowest,
                     int strands)
    : steps_per_bit_(steps_per_bit(background)), best_(best_score(log_theta, background, strands)) {
  const auto most = static_cast<std::size_t>(std::max(0.0, best_ - lowest) * steps_per_bit_ + 2);
  const std::vector<Strand> scored = strands_of(log_theta, background, strands);
  for (const Strand& strand : scored)
    is_whole_ &= strand.add_to(tail_, best_, steps_per_bit_, most);
  for (double& share : tail_) share /= static_cast<double>(scored.size());
  std::partial_sum(tail_.begin(), tail_.end(), tail_.begin());
}

std::size_t ScoreTail::step_of(double score) const {
  const double steps = std::max(0.0, (best_ - score) * steps_per_bit_ + guard);
  return std::min(static_cast<std::size_t>(steps), tail_.size() - 1);
}

double ScoreTail::threshold(std::span<const Column> log_theta, const Background& background,
                            double p_value, int strands) {
  const double best = best_score(log_theta, background, strands);
  for (int depth = 8;; depth *= 2) {
    const ScoreTail scores(log_theta, background, best - depth, strands);
    const auto too_common = std::ranges::upper_bound(scores.tail_, p_value * (1 + 1e-12));
    if (too_common == scores.tail_.begin()) return INFINITY;
    if (too_common != scores.tail_.end())
      return best - (static_cast<double>(too_common - scores.tail_.begin()) - 2 * guard) /
                        scores.steps_per_bit_;
    if (scores.is_whole_) return best - depth - 1;
  }
}

}  // namespace reprise::motif
