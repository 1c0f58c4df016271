#include "harness/core/agreement/profile.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace reprise::harness {
namespace {

constexpr double min_count = 10;
constexpr double max_relative_spread = 0.5;

bool steady(const std::vector<double>& counts) {
  return counts.size() == 1 ||
         (std::ranges::min(counts) >= min_count &&
          std::sqrt(variance_of(counts).value) <= max_relative_spread * mean_of(counts).value);
}

double covariance_of_means(const Profile& profile, std::size_t a, std::size_t b) {
  const auto runs = static_cast<double>(profile.shares.size());
  if (runs < 2) return 0;
  const double mean_a = profile.share(a).value;
  const double mean_b = profile.share(b).value;
  double sum = 0;
  for (const auto& row : profile.shares) sum += (row[a] - mean_a) * (row[b] - mean_b);
  return sum / (runs * (runs - 1));
}

}  // namespace

Estimate Profile::share(std::size_t range) const {
  return shares.size() == 1 ? Estimate{shares[0][range]} : mean_of(column_of(shares, range));
}

std::vector<std::size_t> steady_ranges(const Rows& got, const Rows& expected) {
  const std::size_t bins = got.front().size();
  std::vector<std::size_t> ends;
  std::vector<double> ours(got.size());
  std::vector<double> theirs(expected.size());
  for (std::size_t bin = 0; bin < bins; ++bin) {
    std::ranges::transform(ours, column_of(got, bin), ours.begin(), std::plus());
    std::ranges::transform(theirs, column_of(expected, bin), theirs.begin(), std::plus());
    if (!steady(ours) || !steady(theirs)) continue;
    ends.push_back(bin + 1);
    std::ranges::fill(ours, 0);
    std::ranges::fill(theirs, 0);
  }
  if (ends.empty()) return {bins};
  ends.back() = bins;
  return ends;
}

Profile profile_of(const Rows& histograms, const std::vector<std::size_t>& range_ends) {
  Profile profile;
  for (const auto& histogram : histograms) {
    const double total = std::accumulate(histogram.begin(), histogram.end(), 0.0);
    auto& row = profile.shares.emplace_back(range_ends.size());
    for (std::size_t bin = 0, range = 0; bin < histogram.size(); ++bin) {
      if (bin == range_ends[range]) ++range;
      row[range] += histogram[bin] / total;
    }
  }
  return profile;
}

Distance distance_between(const Profile& got, const Profile& expected) {
  // The shares sum to one, so the last says nothing new.
  const std::size_t size = got.shares.front().size() - 1;
  Rows covariance(size, std::vector<double>(size));
  std::vector<double> difference(size);
  for (std::size_t a = 0; a < size; ++a) {
    difference[a] = got.share(a).value - expected.share(a).value;
    for (std::size_t b = 0; b < size; ++b) {
      covariance[a][b] = covariance_of_means(got, a, b) + covariance_of_means(expected, a, b);
    }
  }
  // Each range adds the part of its difference that the earlier ones do not predict.
  Distance distance;
  for (std::size_t a = 0; a < size; ++a) {
    if (covariance[a][a] <= 0) continue;
    distance.squared += difference[a] * difference[a] / covariance[a][a];
    ++distance.dimensions;
    for (std::size_t b = a + 1; b < size; ++b) {
      const double slope = covariance[a][b] / covariance[a][a];
      difference[b] -= slope * difference[a];
      for (std::size_t c = a + 1; c < size; ++c) covariance[b][c] -= slope * covariance[a][c];
    }
  }
  return distance;
}

}  // namespace reprise::harness
