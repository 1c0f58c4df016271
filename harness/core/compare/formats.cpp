#include "harness/core/compare/formats.hpp"

#include <cmath>
#include <numbers>

#include "harness/core/compare/ratio_test.hpp"
#include "harness/core/measure/sampling.hpp"

namespace reprise::harness {
namespace {

// The standard error of a median, over that of a mean.
const double median_inefficiency = std::sqrt(std::numbers::pi / 2);

}  // namespace

Time median_time(const std::vector<double>& seconds) {
  Time time{median_of(seconds)};
  if (const LogMoments moments(seconds); moments.count > 1)
    time.relative_error = median_inefficiency * std::sqrt(moments.variance / moments.count);
  return time;
}

Time median_time(double median, double standard_deviation, double samples) {
  if (samples < 2) return {median};
  return {median, median_inefficiency * standard_deviation / median / std::sqrt(samples)};
}

std::string text_or_none(const Json& object, const char* key) {
  return object.contains(key) && !object[key].is_null() ? scalar_text(key, object[key]) : "";
}

}  // namespace reprise::harness
