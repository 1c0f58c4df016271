#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "harness/core/support/errors.hpp"
#include "harness/workloads/jit/setup.hpp"
#include "reference/jit/enclosure.hpp"
#include "reference/jit/map.hpp"

namespace reprise::harness::jit_adapter {
namespace {

using jit::Interval;
using jit::Reduction;
using std::int64_t;
using Wide = long double;
using Intervals = std::vector<Interval>;

// Intervals are a thousand times slower than the formula.
constexpr int64_t sample_size = 1 << 15;
// Two results this near, in roundoffs, agree without an interval.
constexpr double near = 4;
constexpr double noticed_doubt = 0.01;

// The array as real numbers, a complex one's parts in turn.
Wide part_at(const Array& array, int64_t position) {
  const DType dtype = array.spec().dtype;
  if (dtype == DType::i64) return static_cast<Wide>(array.values<int64_t>()[position]);
  if (!is_complex(dtype)) return array.at(position).real();
  return position % 2 == 0 ? array.at(position / 2).real() : array.at(position / 2).imag();
}

// The result that lies farthest out in its interval.
class Worst {
 public:
  explicit Worst(const Array& got) : got_(got) {}

  void consider(int64_t element, const Intervals& intervals) {
    for (int64_t at = element * std::ssize(intervals); const Interval& interval : intervals) {
      const Wide value = part_at(got_, at++);
      const bool is_inside =
          std::isfinite(value) && interval.low <= value && value <= interval.high;
      const auto ratio =
          static_cast<double>(std::abs(value - interval.middle()) / interval.radius());
      const double share = is_inside   ? std::fmin(std::isnan(ratio) ? 0 : ratio, 1)
                           : ratio > 1 ? ratio
                                       : INFINITY;
      unbounded_ += std::isfinite(interval.radius()) ? 0 : 1;
      doubt_ += interval.radius();
      size_ += std::abs(value);
      if (share <= share_) continue;
      share_ = share;
      text_ =
          fmt::format("result{} is {}, expected {} to {}",
                      got_.spec().index_text((at - 1) / (is_complex(got_.spec().dtype) ? 2 : 1)),
                      static_cast<double>(value), static_cast<double>(interval.low),
                      static_cast<double>(interval.high));
    }
  }

  bool has_failed() const { return share_ > 1; }

  Check check(const std::string& name, Against against) const {
    Check check = check_bound(
        name, against, share_,
        {1, 1, "in half-widths of the interval that the roundings of the formula's steps allow"},
        text_);
    if (check.passed && unbounded_ > 0) {
      check.detail = fmt::format(
          "warning: {} of the values checked lie so near a pole that rounding could give anything",
          unbounded_);
    } else if (check.passed && doubt_ > noticed_doubt * size_) {
      check.detail = fmt::format(
          "warning: rounding could move the result by over {:g}%, so this check is weak. Digits "
          "cancel, or a number is out of its type's range",
          100 * noticed_doubt);
    }
    return check;
  }

 private:
  const Array& got_;
  double share_ = 0;
  int64_t unbounded_ = 0;
  Wide doubt_ = 0;  // The sum of the half-widths, and of the values' sizes.
  Wide size_ = 0;
  std::string text_;
};

// Calls use(position) for each real number that differs, until it returns false.
template <class Use>
void for_each_difference(const Array& got, const Array& expected, double roundoff, const Use& use) {
  if (got.spec() == expected.spec() && got.bytes() == expected.bytes()) return;
  const int64_t count = got.spec().count() * (is_complex(got.spec().dtype) ? 2 : 1);
  const auto compare = [&](const auto& ours, const auto& theirs) {
    for (int64_t i = 0; i < count; ++i) {
      if (!(std::abs(ours(i) - theirs(i)) <= near * roundoff * std::abs(theirs(i))) && !use(i))
        return;
    }
  };
  const auto any = [](const Array& array) { return [&](int64_t i) { return part_at(array, i); }; };
  const auto single = [](const Array& array) {
    return [values = array.values<float>()](int64_t i) { return values[i]; };
  };
  if (got.spec() == expected.spec() && got.spec().dtype == DType::f32) {
    compare(single(got), single(expected));
  } else {
    compare(any(got), any(expected));
  }
}

// Evenly spread, with both ends. The stride is odd, so as not to keep to one column.
int64_t stride_for(const jit::Data& data) {
  return data.count() / sample_size | 1;
}

std::vector<Check> check_elements(const jit::Program& program, const jit::Data& data,
                                  const Array& got, const Array* expected, double roundoff) {
  jit::Enclosure enclose(program, data, roundoff);
  Worst sampled(got);
  for (int64_t i = 0; i < data.count(); i += stride_for(data)) sampled.consider(i, enclose(i));
  sampled.consider(data.count() - 1, enclose(data.count() - 1));
  std::vector checks{sampled.check("result, by intervals", Against::oracle)};
  if (expected == nullptr) return checks;

  Worst differing(got);
  const double allowed = program.result == jit::Element::real ? roundoff : 0;
  for_each_difference(got, *expected, allowed, [&](int64_t position) {
    const int64_t element = position / std::ssize(program.results);
    differing.consider(element, enclose(element));
    return !differing.has_failed();
  });
  checks.push_back(differing.check("result", Against::reference));
  // These are the elements that round worst, so they say nothing of the whole.
  if (checks.back().passed) checks.back().detail.clear();
  return checks;
}

// With a stride over 1, only the widths mean anything. `summing` is the additions' relative error.
Intervals enclose_totals(const jit::Program& program, const jit::Data& data, int64_t stride,
                         double roundoff, double summing) {
  jit::Enclosure enclose(program, data, roundoff);
  const bool adds = program.reduction == Reduction::sum || program.reduction == Reduction::mean;
  const Wide weight = static_cast<Wide>(stride) /
                      static_cast<Wide>(program.reduction == Reduction::mean ? data.count() : 1);
  Intervals totals = adds ? Intervals(program.results.size()) : enclose(0);
  for (int64_t i = 0; i < data.count(); i += stride) {
    for (std::size_t part = 0; const auto [low, high] : enclose(i)) {
      Interval& total = totals[part++];
      const Wide slack = program.has_integer_total() ? 0 : summing * std::max(-low, high);
      if (adds) {
        total = {total.low + weight * (low - slack), total.high + weight * (high + slack)};
      } else if (program.reduction == Reduction::min) {
        total = {std::min(total.low, low), std::min(total.high, high)};
      } else {
        total = {std::max(total.low, low), std::max(total.high, high)};
      }
    }
  }
  return totals;
}

Check check_totals(const jit::Program& program, jit::Data data, const Evidence& evidence,
                   double roundoff) {
  // Ours add in FP64, in chains no longer than this. A port's errors are taken as a random walk.
  const auto count = static_cast<double>(data.count());
  const double summing =
      (count / 256 + 300) * roundoff_of(DType::f64) +
      (evidence.implementation.role == Role::port ? 8 * std::sqrt(count) * roundoff : 0);
  const auto check = [&](const char* name, Against against, const Array& got,
                         const Intervals& totals) {
    Worst worst(got);
    worst.consider(0, totals);
    return worst.check(name, against);
  };
  const Array& got = evidence.outputs.at("result");
  const int64_t stride = stride_for(data);
  if (stride > 1 && evidence.expected == nullptr) {
    int64_t left = sample_size;
    for (int axis = jit::max_rank - 1; axis >= 0; left /= data.sides[axis--])
      data.sides[axis] = std::min(data.sides[axis], left);
    const Array smaller(got.spec());
    reference::map(program, data, smaller.data());
    return check("result on the first elements alone, by intervals", Against::oracle, smaller,
                 enclose_totals(program, data, 1, roundoff, summing));
  }
  if (stride > 1) {
    Intervals around = enclose_totals(program, data, stride, roundoff, summing);
    for (int64_t part = 0; Interval & interval : around) {
      const Wide centre = part_at(evidence.expected->at("result"), part++);
      const Wide radius = std::isfinite(interval.radius()) ? interval.radius() : 0;
      interval = {centre - radius, centre + radius};
    }
    // A sample can miss the elements that round worst, so only all of them can fail a result.
    if (Check quick = check("result", Against::reference, got, around); quick.passed) return quick;
  }
  return check("result, by intervals", Against::oracle, got,
               enclose_totals(program, data, 1, roundoff, summing));
}

void require_finite(const Array& result) {
  std::optional<int64_t> position = result.first_non_finite();
  // The least of nothing but infinities.
  if (std::abs(result.at(0)) == std::numeric_limits<double>::max()) position = 0;
  if (!position) return;
  throw InputError(fmt::format(
      "formula gives {} at result{}: it overflows, or leaves a function's domain. Guard it with "
      "`condition ? value : other`",
      std::isnan(result.at(*position).real()) ? "NaN" : "infinity",
      result.spec().index_text(*position)));
}

}  // namespace

Verdict judge_result(const Setup& setup, const Evidence& evidence, double roundoff) {
  const jit::Program& program = setup.program();
  const jit::Data data = setup.data(views_of(evidence.inputs));
  const Array& got = evidence.outputs.at("result");
  if (evidence.expected == nullptr) {
    require_finite(got);
    require_fitting_integers(program, data);
  }

  Verdict verdict;
  if (program.reduction == Reduction::none) {
    const Array* expected =
        evidence.expected != nullptr ? &evidence.expected->at("result") : nullptr;
    verdict.checks = check_elements(program, data, got, expected, roundoff);
  } else {
    verdict.checks = {check_totals(program, data, evidence, roundoff)};
  }
  if (program.reduction != Reduction::none || data.count() == 1) {
    const std::array names{"result", "result_imag", "slope", "slope_imag"};
    for (int64_t part = 0; part < std::ssize(program.results); ++part) {
      verdict.observables[names[setup.compiled().is_complex ? part : 2 * part]] = {
          static_cast<double>(part_at(got, part))};
    }
  }
  return verdict;
}

}  // namespace reprise::harness::jit_adapter
