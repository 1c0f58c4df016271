#include "harness/agreement/diagnosis.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>

namespace reprise::harness {
namespace {

using Complex = std::complex<double>;

// An explanation fits if it leaves no more than this share of the error.
constexpr double unexplained = 1e-3;
constexpr double roundings = 64;
constexpr std::int64_t max_border = 4;
// In a shorter array, errors lie in the second half by chance.
constexpr std::int64_t least_with_tail = 8;

class Pattern {
 public:
  Pattern(const std::string& name, const Array& got, const Array& expected, DType precision)
      : name_(name),
        got_(got),
        expected_(expected),
        shape_(got.spec().shape),
        count_(got.spec().count()),
        precision_(precision) {
    for (std::int64_t i = 0; i < count_; ++i) {
      if (std::isfinite(std::abs(expected.at(i))))
        scale_ = std::max(scale_, std::abs(expected.at(i)));
      if (std::isfinite(error_at(i))) largest_ = std::max(largest_, error_at(i));
    }
    slack_ = std::max(roundings * roundoff_of(precision) * scale_, unexplained * largest_);
    for (std::int64_t i = 0; i < count_; ++i) {
      if (!(error_at(i) <= slack_)) wrong_.push_back(i);
    }
  }

  std::vector<std::string> sentences() const {
    if (wrong_.empty()) return {};
    std::vector<std::string> found{extent()};
    for (const auto explain : {&Pattern::constant, &Pattern::rearranged, &Pattern::shifted,
                               &Pattern::scaled, &Pattern::located, &Pattern::rounded}) {
      if (const std::string cause = (this->*explain)(); !cause.empty()) {
        found.push_back(fmt::format("{} {}", name_, cause));
        break;
      }
    }
    return found;
  }

 private:
  double error_at(std::int64_t i) const {
    const bool both_nan = std::isnan(got_.at(i).real()) && std::isnan(expected_.at(i).real());
    return both_nan || got_.at(i) == expected_.at(i) ? 0 : std::abs(got_.at(i) - expected_.at(i));
  }

  std::int64_t stride(std::size_t axis) const {
    std::int64_t step = 1;
    for (std::size_t later = axis + 1; later < shape_.size(); ++later) step *= shape_[later];
    return step;
  }
  std::int64_t index(std::int64_t position, std::size_t axis) const {
    return position / stride(axis) % shape_[axis];
  }

  std::pair<std::int64_t, std::int64_t> wrong_range(std::size_t axis) const {
    const auto [low, high] =
        std::ranges::minmax(wrong_, {}, [&](std::int64_t i) { return index(i, axis); });
    return {index(low, axis), index(high, axis)};
  }

  // `predict` returns nothing for elements that it does not cover.
  bool fits(const std::function<std::optional<Complex>(std::int64_t)>& predict) const {
    for (std::int64_t i = 0; i < count_; ++i) {
      const std::optional<Complex> value = predict(i);
      if (value && !(std::abs(got_.at(i) - *value) <= slack_)) return false;
    }
    return true;
  }

  std::string extent() const {
    if (count_ == 1 && !std::isfinite(error_at(0) / scale_)) return name_ + " is wrong";
    if (count_ == 1)
      return fmt::format("{} is off by {:.3g} of its value", name_, error_at(0) / scale_);
    std::vector<std::string> ranges;
    for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
      const auto [low, high] = wrong_range(axis);
      ranges.push_back(low == high ? fmt::to_string(low) : fmt::format("{}..{}", low, high));
    }
    return fmt::format(
        "{} is wrong in {} of {} elements, within [{}] of the shape ({}), counted from 0", name_,
        wrong_.size(), count_, fmt::join(ranges, ", "), fmt::join(shape_, ", "));
  }

  std::string constant() const {
    if (std::ssize(wrong_) == count_ && std::ranges::all_of(wrong_, [&](std::int64_t i) {
          return std::isnan(got_.at(i).real());
        })) {
      return "is NaN throughout: it was never written, or was made from unwritten memory";
    }
    for (std::int64_t i = 1; i < count_; ++i) {
      if (got_.at(i) != got_.at(0)) return "";
    }
    return got_.at(0) == 0.0 ? "is all zeros" : count_ > 2 ? "is a constant" : "";
  }

  std::string rearranged() const {
    const std::size_t rank = shape_.size();
    if (is_complex(got_.spec().dtype) &&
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
    const Array reversed = reverse_axes(expected_);
    return transposed(columns, rows) || transposed(rows, columns) ||
                   fits([&](std::int64_t i) { return reversed.at(i); })
               ? "is transposed: row-major and column-major order are mixed up"
               : "";
  }

  std::string shifted() const {
    for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
      for (const std::int64_t by : {1, -1}) {
        const auto moved = [&](std::int64_t i) -> std::optional<Complex> {
          const std::int64_t from = index(i, axis) - by;
          if (from < 0 || from >= shape_[axis]) return std::nullopt;
          return expected_.at(i - by * stride(axis));
        };
        if (shape_[axis] > 2 && fits(moved)) {
          return fmt::format("is shifted by one, {} axis {}: check where indices start",
                             by > 0 ? "up" : "down", axis);
        }
      }
    }
    return "";
  }

  // Any one number is some multiple of another, so there only a round factor counts.
  std::string scaled() const {
    Complex overlap = 0;
    double norm = 0;
    for (std::int64_t i = 0; i < count_; ++i) {
      overlap += std::conj(expected_.at(i)) * got_.at(i);
      norm += std::norm(expected_.at(i));
    }
    double factor = overlap.real() / norm;
    if (count_ == 1) {
      factor = std::round(factor * 1e4) / 1e4;
      if (!(std::abs(got_.at(0) - factor * expected_.at(0)) <=
            roundings * roundoff_of(precision_) * std::abs(got_.at(0))))
        return "";
    }
    if (!fits([&](std::int64_t i) { return factor * expected_.at(i); })) return "";
    return std::abs(factor + 1) < unexplained
               ? "has the wrong sign"
               : fmt::format("is off by a constant factor of {:.9g}", factor);
  }

  std::string located() const {
    if (count_ < least_with_tail) return "";
    if (2 * wrong_.front() >= count_ && wrong_.back() == count_ - 1)
      return "is wrong only in the tail: a partial last block may be left out";
    std::int64_t border = 0;
    for (const std::int64_t i : wrong_) {
      std::int64_t depth = count_;
      for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
        if (shape_[axis] > 2)
          depth = std::min({depth, index(i, axis) + 1, shape_[axis] - index(i, axis)});
      }
      border = std::max(border, depth);
    }
    const bool has_interior = std::ranges::all_of(
        shape_, [&](std::int64_t side) { return side <= 2 || side > 2 * border; });
    if (border <= max_border && has_interior && std::ranges::max(shape_) > 2)
      return fmt::format("is wrong only at the boundary, {} deep", border);
    for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
      const auto [first, last] = wrong_range(axis);
      if (shape_[axis] >= least_with_tail && 2 * first >= shape_[axis] && last == shape_[axis] - 1)
        return fmt::format("is wrong only in the tail of axis {}", axis);
    }
    return "";
  }

  std::string rounded() const {
    double among_wrong = 0;
    for (const std::int64_t i : wrong_)
      among_wrong = std::max(among_wrong, std::abs(expected_.at(i)));
    const double size = largest_ / among_wrong;
    const bool is_double = roundoff_of(precision_) == roundoff_of(DType::f64);
    if (!is_double || !(size > 1e-11 && size < 1e-4) || largest_ == std::trunc(largest_)) return "";
    return fmt::format(
        "has an FP32-sized error of {:.1e} in an FP64 port: look for a float, or for a constant or "
        "output with too few digits",
        size);
  }

  const std::string& name_;
  const Array& got_;
  const Array& expected_;
  Shape shape_;
  std::int64_t count_;
  DType precision_;
  double scale_ = 0;
  double largest_ = 0;
  double slack_ = 0;
  std::vector<std::int64_t> wrong_;
};

}  // namespace

std::vector<std::string> diagnose(const std::string& name, const Array& got, const Array& expected,
                                  DType precision) {
  return Pattern(name, got, expected, precision).sentences();
}

}  // namespace reprise::harness
