#include "reference/motif/filter.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace reprise::motif {
namespace {

constexpr double never = -1e9;
// In bits. Far above the rounding of any order of summation.
constexpr double guard = 1e-9;
constexpr std::size_t max_candidates = 1 << 25;

struct Listed {
  std::uint32_t word;
  Filter::Candidate candidate;
};

// Where a random word falls furthest below the best one.
int choose_seed(std::span<const Column> columns, int length) {
  std::vector<double> drops{0};
  for (const Column& column : columns)
    drops.push_back(drops.back() + std::ranges::max(column) -
                    std::reduce(column.begin(), column.end()) / 4);
  int best = 0;
  for (int first = 1; first + length <= std::ssize(columns); ++first) {
    if (drops[first + length] - drops[first] > drops[best + length] - drops[best]) best = first;
  }
  return best;
}

// Lists the words that are the seed of some hit, whatever comes before its window. The best that
// the columns on either side can add is known exactly, for each context, by Viterbi's recursion.
class SeedSearch {
 public:
  SeedSearch(const Model& model, const Filter& filter, int pattern, std::vector<Listed>& found)
      : background_(model.background),
        filter_(filter),
        rule_(filter.rules[pattern]),
        columns_(model.columns_of(model.patterns[pattern])),
        threshold_(model.patterns[pattern].threshold - guard),
        pattern_(static_cast<std::uint16_t>(pattern)),
        found_(found) {
    for (Context full = 1; full < background_.log_p.size(); full *= 4) {
      for (Context context = full; context < 2 * full; ++context) contexts_.push_back(context);
    }
  }

  void run() {
    const int order = background_.order;
    const std::vector<double> before = best_before(rule_.seed + order);
    find_best_after(rule_.seed + order);
    // After `order` columns of the seed, the context is just those.
    for (Context context = 1U << 2 * order; context < before.size(); ++context) {
      std::uint32_t word = 0;
      int cost = 0;
      for (int depth = 0; depth < order; ++depth) {
        const std::uint32_t base = context >> 2 * (order - 1 - depth) & 3;
        word |= base << 2 * depth;
        cost += cost_of(rule_.seed + depth, base);
      }
      extend(order, word, context, before[context], cost);
    }
  }

 private:
  // A seed may reach past a narrow pattern.
  double term(int column, Context context, std::uint8_t base) const {
    return column < rule_.width ? columns_[column][base] - background_.log_p[context][base] : 0;
  }
  int cost_of(int column, std::uint32_t base) const {
    return column < rule_.width ? filter_.costs[rule_.first + column][base] : 0;
  }

  std::vector<double> best_before(int end) const {
    std::vector<double> best(background_.log_p.size(), 0);
    for (int column = 0; column < end; ++column) {
      std::vector<double> next(best.size(), never);
      for (const Context context : contexts_) {
        for (std::uint8_t base = 0; base < 4; ++base) {
          double& entry = next[background_.after(context, base)];
          entry = std::max(entry, best[context] + term(column, context, base));
        }
      }
      best = std::move(next);
    }
    return best;
  }

  void find_best_after(int first) {
    const std::size_t size = background_.log_p.size();
    best_after_.assign(std::max(rule_.width, rule_.seed + filter_.seed_length) + 1,
                       std::vector<double>(size));
    for (int column = rule_.width - 1; column >= first; --column) {
      for (auto context = static_cast<Context>(size / 2); context < size; ++context) {
        double best = never;
        for (std::uint8_t base = 0; base < 4; ++base)
          best = std::max(best, term(column, context, base) +
                                    best_after_[column + 1][background_.after(context, base)]);
        best_after_[column][context] = best;
      }
    }
  }

  void extend(int depth, std::uint32_t word, Context context, double score, int cost) {
    const int column = rule_.seed + depth;
    if (score + best_after_[column][context] < threshold_) return;
    if (depth == filter_.seed_length)
      return found_.push_back({word, {pattern_, static_cast<std::uint16_t>(cost)}});
    for (std::uint8_t base = 0; base < 4; ++base) {
      extend(depth + 1, word | std::uint32_t{base} << 2 * depth, background_.after(context, base),
             score + term(column, context, base), cost + cost_of(column, base));
    }
  }

  const Background& background_;
  const Filter& filter_;
  const Filter::Rule& rule_;
  std::span<const Column> columns_;
  double threshold_;
  std::uint16_t pattern_;
  std::vector<Listed>& found_;
  std::vector<Context> contexts_;
  std::vector<std::vector<double>> best_after_;  // By column and context.
};

// Returns false if there are too many candidates for this seed length.
bool list_candidates(const Model& model, Filter& filter) {
  std::vector<Listed> found;
  for (int pattern = 0; pattern < std::ssize(model.patterns); ++pattern) {
    filter.rules[pattern].seed =
        choose_seed(model.columns_of(model.patterns[pattern]), filter.seed_length);
    SeedSearch(model, filter, pattern, found).run();
    if (found.size() > max_candidates && filter.seed_length > min_seed_length) return false;
  }
  filter.lists.assign((1 << 2 * filter.seed_length) + 1, 0);
  for (const Listed& entry : found) ++filter.lists[entry.word];
  std::partial_sum(filter.lists.begin(), filter.lists.end(), filter.lists.begin());
  filter.candidates.resize(found.size());
  for (const Listed& entry : found) filter.candidates[--filter.lists[entry.word]] = entry.candidate;
  return true;
}

}  // namespace

Filter::Filter(const Model& model, int longest_seed) {
  for (const Column& log_p : model.background.log_p) {
    std::ranges::transform(log_p, surprises.emplace_back().begin(), [](double x) {
      return static_cast<std::int32_t>(std::ceil(-x * units_per_bit));
    });
  }
  for (const Pattern& pattern : model.patterns) {
    const double needed = std::floor(pattern.threshold * units_per_bit) - 1;
    rules.push_back(
        {.first = static_cast<std::int32_t>(costs.size()),
         .width = pattern.width,
         .needed = static_cast<std::int32_t>(std::clamp(needed, barrier / 4.0, -1.0 * barrier))});
    for (const Column& column : model.columns_of(pattern)) {
      std::ranges::transform(column, costs.emplace_back().begin(), [](double x) {
        return static_cast<std::uint8_t>(std::min(-x * units_per_bit / units_per_cost, 255.0));
      });
    }
    costs.resize((costs.size() + 3) / 4 * 4);
  }
  if (longest_seed == 0) return;
  seed_length = std::clamp(longest_seed, min_seed_length, max_seed_length);
  while (!list_candidates(model, *this)) --seed_length;
}

int suitable_seed_length(std::uint64_t bases, std::size_t matrices) {
  const auto log4 = [](std::uint64_t count) { return static_cast<int>(std::bit_width(count)) / 2; };
  // Some hundreds of positions for each word; and few matrices need no table beyond the cache.
  return std::clamp(std::min(log4(bases) - 4, log4(matrices) + 6), min_seed_length, 11);
}

}  // namespace reprise::motif
