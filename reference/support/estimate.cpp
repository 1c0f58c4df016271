#include "reference/support/estimate.hpp"

#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace reprise {
namespace {

// Blocks of this many correlation times understate a variance by about 3%.
constexpr double times_per_block = 32;

std::vector<double> block_means(const Rows& chains, std::int64_t length) {
  std::vector<double> means;
  for (const auto& chain : chains) {
    for (auto start = chain.begin(); chain.end() - start >= length; start += length) {
      means.push_back(std::accumulate(start, start + length, 0.0) / static_cast<double>(length));
    }
  }
  return means;
}

struct Moments {
  double count;
  double mean;
  double variance;  // Unbiased.
};

Moments moments_of(std::span<const double> values) {
  const auto count = static_cast<double>(values.size());
  double sum = 0;
  double shift = 0;  // From the first value, so that equal values have no variance at all.
  for (const double value : values) {
    sum += value;
    shift += value - values.front();
  }
  double squares = 0;
  for (const double value : values) squares += std::pow(value - values.front() - shift / count, 2);
  return {count, sum / count, count < 2 ? NAN : squares / (count - 1)};
}

Estimate normal_variance(const Moments& moments) {
  const auto [count, mean, variance] = moments;
  if (count < 2) return {NAN, NAN, 0};
  return {variance, variance * std::sqrt(2 / (count - 1)), count - 1};
}

double kurtosis_with(const Moments& moments, std::span<const double> values) {
  const auto [count, mean, unbiased] = moments;
  const double variance = unbiased * (count - 1) / count;
  double sum = 0;
  for (const double value : values) sum += std::pow((value - mean) * (value - mean) / variance, 2);
  return sum / count;
}

}  // namespace

std::vector<double> column_of(const Rows& rows, std::size_t column) {
  std::vector<double> values;
  values.reserve(rows.size());
  for (const auto& row : rows) values.push_back(row[column]);
  return values;
}

std::vector<double> column_sums(const Rows& rows) {
  std::vector<double> sums(rows.front().size());
  for (const auto& row : rows) std::ranges::transform(sums, row, sums.begin(), std::plus());
  return sums;
}

Estimate mean_of(std::span<const double> independent) {
  const auto [count, mean, variance] = moments_of(independent);
  return {mean, std::sqrt(variance / count), count - 1};
}

Estimate variance_of(std::span<const double> independent) {
  return normal_variance(moments_of(independent));
}

double kurtosis_of(std::span<const double> independent) {
  return kurtosis_with(moments_of(independent), independent);
}

Estimate variance_of_any(std::span<const double> independent) {
  const Moments moments = moments_of(independent);
  Estimate variance = normal_variance(moments);
  const double count = moments.count;
  if (variance.value > 0)
    variance.error =
        variance.value *
        std::sqrt((kurtosis_with(moments, independent) - (count - 3) / (count - 1)) / count);
  return variance;
}

bool differ(const Estimate& a, const Estimate& b, double tries) {
  const Estimate gap = weighted_sum(std::array{a, b}, std::array{1.0, -1.0});
  if (!(gap.freedom > 0)) return false;
  const double limit = quantile(complement(boost::math::students_t(gap.freedom), 0.5 / tries));
  return std::abs(gap.value) > limit * gap.error;
}

Estimate weighted_sum(std::span<const Estimate> terms, std::span<const double> weights) {
  Estimate sum;
  double variance = 0;
  double doubt = 0;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    sum.value += weights[i] * terms[i].value;
    const double share = std::pow(weights[i] * terms[i].error, 2);
    variance += share;
    if (share != 0) doubt += share * share / terms[i].freedom;
  }
  sum.error = std::sqrt(variance);
  if (doubt != 0) sum.freedom = variance * variance / doubt;
  return sum;
}

std::vector<Estimate> jackknife(
    const Rows& blocks,
    const std::function<std::vector<double>(std::span<const double>)>& statistics) {
  const std::vector<double> totals = column_sums(blocks);
  Rows without;
  for (std::vector<double> rest : blocks) {
    std::ranges::transform(totals, rest, rest.begin(), std::minus());
    without.push_back(statistics(rest));
  }
  const double freedom = static_cast<double>(blocks.size()) - 1;
  std::vector<Estimate> estimates;
  for (const double value : statistics(totals)) {
    const Estimate spread = mean_of(column_of(without, estimates.size()));
    estimates.push_back({value, freedom * spread.error, freedom});
  }
  return estimates;
}

Correlation correlation_of(const Rows& chains) {
  const double variance = variance_of(block_means(chains, 1)).value;
  for (std::int64_t length = 16; length <= std::ssize(chains.front()); length *= 2) {
    const Estimate spread = variance_of(block_means(chains, length));
    if (spread.freedom + 1 < least_blocks) break;
    if (variance == 0) return {{0.5, 0, spread.freedom}, length};
    const double scale = static_cast<double>(length) / (2 * variance);
    if (times_per_block * scale * spread.value <= static_cast<double>(length)) {
      return {{scale * spread.value, scale * spread.error, spread.freedom}, length};
    }
  }
  return {{NAN, NAN, 0}};
}

}  // namespace reprise
