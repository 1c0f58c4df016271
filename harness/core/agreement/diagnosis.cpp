#include "harness/core/agreement/diagnosis.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "harness/core/agreement/pieces.hpp"
#include "harness/core/agreement/scales.hpp"

namespace reprise::harness {
namespace {

using Complex = std::complex<double>;

constexpr double roundings = 64;
constexpr std::int64_t max_border = 4;
// In a shorter array, errors lie in the second half by chance.
constexpr std::int64_t least_with_tail = 8;
// Of an array that is not in memory, on which an explanation is tried.
constexpr std::int64_t sampled_elements = 61;

enum class Growth { none, steady, erratic };

// Whether the errors climb from the level of rounding, step by step, and stay.
Growth growth_of(const std::vector<ErrorMap::Slice>& slices, double rounding) {
  constexpr std::int64_t least_steps = 16;
  constexpr double largest_jump = 100;
  double size = 0;
  double peak = 0;
  std::int64_t steps = 0;
  std::int64_t falls = 0;
  double late = 0;
  for (std::size_t i = 0; i < slices.size(); ++i) {
    const double error = slices[i].error;
    size = std::max(size, slices[i].size);
    if (error > largest_jump * std::max(peak, rounding * size) || error > 10 * size)
      return Growth::none;
    const bool is_climbing = peak > rounding * size && peak < 0.1 * size;
    steps += is_climbing ? 1 : 0;
    falls += is_climbing && error < 0.999 * slices[i - 1].error ? 1 : 0;
    peak = std::max(peak, error);
    if (10 * i >= 9 * slices.size()) late = std::max(late, error);
  }
  if (steps < least_steps || late < 0.01 * peak || peak < 1e3 * rounding * size)
    return Growth::none;
  return 7 * falls >= steps ? Growth::erratic : Growth::steady;
}

class Pattern {
 public:
  Pattern(const std::string& name, const Variable& got, const Variable& expected, DType precision,
          const Limit& limit)
      : name_(name),
        variable_(expected),
        limit_(limit),
        precision_(precision),
        map_(got, expected, limit),
        got_(got),
        expected_(expected) {}

  Diagnosis finding(const Grain& grain) {
    if (map_.wrong == 0) return {};
    Diagnosis found{{extent()}, map_.picture()};
    std::string cause;
    for (const auto explain :
         {&Pattern::constant, &Pattern::rearranged, &Pattern::shifted, &Pattern::scaled}) {
      if (cause.empty()) cause = (this->*explain)();
    }
    found.is_flushed = cause.empty() && map_.zeroed == map_.wrong &&
                       map_.wrong >= least_with_tail &&
                       map_.largest_wrong_value < 0.01 * grain.largest;
    if (found.is_flushed)
      cause = fmt::format(
          "is zero where values up to {:.2g} are expected: small values were flushed or cut off",
          map_.largest_wrong_value);
    found.is_systematic = !cause.empty();
    const double rounding = std::max(roundings * roundoff_of(precision_), grain.blur);
    const Growth growth = cause.empty() && rounding > 0
                              ? growth_of(map_.along_longest_end, std::min(rounding, 1e-5))
                              : Growth::none;
    found.looks_chaotic = growth == Growth::erratic;
    if (growth != Growth::none) {
      cause = fmt::format(
          "has errors that grow {} from the level of rounding: {}",
          found.looks_chaotic ? "by fits" : "steadily",
          found.looks_chaotic ? "the run amplifies them" : "look for an instability or a drift");
    }
    if (cause.empty()) cause = located();
    if (cause.empty()) cause = rounded();
    if (!cause.empty()) found.sentences.push_back(fmt::format("{} {}", name_, cause));
    return found;
  }

 private:
  std::size_t users_axis(std::size_t axis) const {
    return variable_.is_column_major ? shape_.size() - 1 - axis : axis;
  }

  std::int64_t stride(std::size_t axis) const {
    return std::reduce(shape_.begin() + static_cast<std::int64_t>(axis) + 1, shape_.end(),
                       std::int64_t{1}, std::multiplies());
  }
  std::int64_t index(std::int64_t position, std::size_t axis) const {
    return position / stride(axis) % shape_[axis];
  }

  bool all_of(const std::function<bool(std::int64_t)>& holds) const {
    if (!holds(map_.worst) || !holds(map_.first_wrong)) return false;
    const std::int64_t step = expected_.holds_all() ? 1 : count_ / sampled_elements | 1;
    for (std::int64_t i = 0; i < count_; i += step) {
      if (!holds(i)) return false;
    }
    return holds(map_.last_wrong);
  }

  // `predict` returns nothing for elements that it does not cover.
  bool fits(const std::function<std::optional<Complex>(std::int64_t)>& predict) {
    return all_of([&](std::int64_t i) {
      const std::optional<Complex> value = predict(i);
      return !value || std::abs(got_.at(i) - *value) <=
                           std::max(unexplained * map_.largest_error, limit_(i, std::abs(*value)));
    });
  }

  std::string extent() {
    if (count_ == 1) {
      const double share = std::abs(got_.at(0) / expected_.at(0) - 1.0);
      return std::isfinite(share) && share > 0
                 ? fmt::format("{} is off by {:.3g} of its value", name_, share)
                 : name_ + " is wrong";
    }
    std::vector<std::string> ranges;
    for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
      const auto [low, high] = map_.ranges[users_axis(axis)];
      ranges.push_back(low == high ? fmt::to_string(low) : fmt::format("{}..{}", low, high));
    }
    return fmt::format(
        "{} is wrong in {} of {} elements, within [{}] of the shape ({}), counted from 0", name_,
        map_.wrong, count_, fmt::join(ranges, ", "), fmt::join(variable_.spec.shape, ", "));
  }

  std::string constant() {
    if (map_.not_finite == count_ && std::isnan(got_.at(0).real()))
      return "is NaN throughout: it was never written, or was made from unwritten memory";
    const Complex first = got_.at(0);
    if (!all_of([&](std::int64_t i) { return got_.at(i) == first; })) return "";
    return first == 0.0 ? "is all zeros" : count_ > 2 ? "is a constant" : "";
  }

  std::string rearranged() {
    const std::size_t rank = shape_.size();
    if (is_complex(variable_.spec.dtype) &&
        fits([&](std::int64_t i) { return std::conj(expected_.at(i)); }))
      return "is conjugated";
    if (rank < 2) return "";
    const std::int64_t rows = shape_[rank - 2];
    const std::int64_t columns = shape_[rank - 1];
    const auto transposed = [&](std::int64_t across, std::int64_t down) {
      return fits([&](std::int64_t i) {
        const std::int64_t within = i % (rows * columns);
        return expected_.at(i - within + within % down * across + within / down);
      });
    };
    const auto reversed = [&](std::int64_t i) {
      std::int64_t from = 0;
      for (const std::int64_t side : shape_) from = from * side + std::exchange(i, i / side) % side;
      return expected_.at(from);
    };
    return transposed(columns, rows) || transposed(rows, columns) || fits(reversed)
               ? "is transposed: row-major and column-major order are mixed up"
               : "";
  }

  std::string shifted() {
    for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
      for (const std::int64_t by : {1, -1}) {
        const auto moved = [&](std::int64_t i) -> std::optional<Complex> {
          const std::int64_t from = index(i, axis) - by;
          if (from < 0 || from >= shape_[axis]) return std::nullopt;
          return expected_.at(i - by * stride(axis));
        };
        if (shape_[axis] > 2 && fits(moved))
          return fmt::format("is shifted by one, {} axis {}: check where indices start",
                             by > 0 ? "up" : "down", users_axis(axis));
      }
    }
    return "";
  }

  // Any one number is some multiple of another, so there only a round factor counts.
  std::string scaled() {
    double factor = (got_.at(map_.worst) / expected_.at(map_.worst)).real();
    const double blur = roundings * roundoff_of(precision_);
    const double round_factor = std::round(factor * 1e4) / 1e4;
    if (std::abs(round_factor - factor) <= blur * std::abs(factor)) {
      factor = round_factor;
    } else if (count_ == 1) {
      return "";
    }
    if (std::abs(factor - 1) < 1e-8 || !fits([&](std::int64_t i) -> std::optional<Complex> {
          const Complex value = expected_.at(i);
          const bool is_fill =
              std::isnan(value.real()) || std::ranges::count(variable_.fills, value.real()) > 0;
          return is_fill ? std::nullopt : std::optional(factor * value);
        }))
      return "";
    return std::abs(factor + 1) < unexplained
               ? "has the wrong sign"
               : fmt::format("is off by a constant factor of {:.9g}", factor);
  }

  std::string located() const {
    if (count_ < least_with_tail) return "";
    if (map_.zeroed == map_.wrong && 2 * map_.wrong > count_) return "is zero wherever it is wrong";
    if (2 * map_.first_wrong >= count_ && map_.last_wrong == count_ - 1)
      return "is wrong only in the tail: a partial last block may be left out";
    const std::int64_t border = map_.depth;
    if (border <= max_border && std::ranges::all_of(shape_, [&](std::int64_t side) {
          return side <= 2 || side > 2 * border;
        }))
      return fmt::format("is wrong only at the boundary, {} deep", border);
    for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
      const auto [first, last] = map_.ranges[axis];
      if (shape_[axis] >= least_with_tail && 2 * first >= shape_[axis] && last == shape_[axis] - 1)
        return fmt::format("is wrong only in the tail of axis {}", users_axis(axis));
    }
    return "";
  }

  std::string rounded() const {
    const double size = map_.largest_error / map_.largest_wrong_value;
    const bool is_double = roundoff_of(precision_) == roundoff_of(DType::f64);
    if (!is_double || !(size > 1e-11 && size < 1e-4) ||
        map_.largest_error == std::trunc(map_.largest_error))
      return "";
    return fmt::format(
        "has an FP32-sized error of {:.1e} in an FP64 port: look for a float, or for a constant or "
        "output with too few digits",
        size);
  }

  const std::string& name_;
  const Variable& variable_;
  const Limit& limit_;
  DType precision_;
  ErrorMap map_;
  const Shape& shape_ = map_.shape;
  std::int64_t count_ = variable_.spec.count();
  Cursor got_;
  Cursor expected_;
};

}  // namespace

Diagnosis diagnose(const std::string& name, const Variable& got, const Variable& expected,
                   const Grain& grain, const Limit& limit) {
  return Pattern(name, got, expected, grain.precision, limit).finding(grain);
}

Diagnosis diagnose(const std::string& name, const Array& got, const Array& expected,
                   DType precision) {
  const Variable wanted = in_memory(name, expected);
  const double largest = Scales(wanted, roundoff_of(precision)).whole().doubtful;
  return diagnose(name, in_memory(name, got), wanted, {precision, largest},
                  [&](std::int64_t /*position*/, double /*value*/) {
                    return roundings * roundoff_of(precision) * largest;
                  });
}

}  // namespace reprise::harness
