#include "reference/motif/filter.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "reference/motif/seeds.hpp"

namespace reprise::motif {
namespace {

constexpr double most_candidates = 1 << 25;
constexpr std::int64_t most_search_bytes = 1 << 28;

// Returns false if a seed of this length needs too much memory.
bool list_candidates(const Model& model, int length, Filter& filter) {
  const bool can_shorten = length > min_seed_length;
  if (can_shorten && SeedSearch::memory_for(model, length) > most_search_bytes) return false;
  const SeedSearch search(model, length);
  const double words = 1 << 2 * length;
  if (can_shorten && words * static_cast<double>(model.patterns.size()) > most_candidates) {
    const std::vector<double> shares = search.shares();
    if (words * std::reduce(shares.begin(), shares.end()) > most_candidates) return false;
  }
  search.fill(filter);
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
  int length = std::clamp(longest_seed, min_seed_length, max_seed_length);
  while (!list_candidates(model, length, *this)) --length;
}

int suitable_seed_length(std::uint64_t bases, std::size_t matrices) {
  const auto log4 = [](std::uint64_t count) { return static_cast<int>(std::bit_width(count)) / 2; };
  // Some tens of positions for each word repay the table. Only a genome repays one that outgrows
  // the cache, and few matrices never do.
  const int longest = bases < 1 << 29 ? 10 : 11;
  return std::clamp(std::min(log4(bases) - 3, log4(matrices) + 6), min_seed_length, longest);
}

}  // namespace reprise::motif
