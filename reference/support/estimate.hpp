// Values with standard errors, from independent runs, blocks of a chain, or the jackknife.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <vector>

namespace reprise {

// With the defaults, the value is exact. An error that cannot be estimated is NaN.
struct Estimate {
  double value = 0;
  double error = 0;
  double freedom = std::numeric_limits<double>::infinity();  // Degrees of freedom of the error.
};

// A row for each independent run or block.
using Rows = std::vector<std::vector<double>>;

std::vector<double> column_of(const Rows& rows, std::size_t column);
std::vector<double> column_sums(const Rows& rows);

Estimate mean_of(std::span<const double> independent);
// Its error is that of normal values.
Estimate variance_of(std::span<const double> independent);
// The mean fourth power of the deviations, over the squared variance: 3 for normal values.
double kurtosis_of(std::span<const double> independent);
// With an error from the values' own fourth moment.
Estimate variance_of_any(std::span<const double> independent);

// Whether two independent estimates differ by more than chance would make them, once in `tries`.
bool differ(const Estimate& a, const Estimate& b, double tries);

// Of a sum of independent estimates, with Welch and Satterthwaite's degrees of freedom.
Estimate weighted_sum(std::span<const Estimate> terms, std::span<const double> weights);

// `statistics` maps the blocks' column sums to values, whose errors come from leaving out each
// block in turn.
std::vector<Estimate> jackknife(
    const Rows& blocks,
    const std::function<std::vector<double>(std::span<const double>)>& statistics);

// With fewer, an error bar is often several times too small.
inline constexpr std::int64_t least_blocks = 8;

struct Correlation {
  // Integrated, in samples: 1/2 for independent ones.
  Estimate time;
  // Blocks of this many samples have nearly independent means. 0 if the chains are too short.
  std::int64_t block_length = 0;
};

// By doubling the blocks until they are 32 times as long as the time that they show.
// The chains are equally long.
Correlation correlation_of(const Rows& chains);

}  // namespace reprise
