#include "harness/core/agreement/array_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <utility>

#include "harness/core/agreement/diagnosis.hpp"
#include "harness/core/agreement/pieces.hpp"
#include "harness/core/agreement/tally.hpp"

namespace reprise::harness {
namespace {

constexpr double one_sided_share = 0.9;
constexpr double least_bias = 0.02;
constexpr double least_to_show_a_bias = 8;
constexpr double least_predictable_share = 0.05;

Shape squeezed(Shape shape) {
  std::erase(shape, 1);
  return shape;
}

// To one digit.
double rounded_up(double value) {
  const double unit = std::pow(10.0, std::floor(std::log10(value)));
  return value > 0 ? (std::floor(value / unit) + 1) * unit : 0;
}

class Judge {
 public:
  Judge(const std::string& name, const Variable& got, const Variable& expected,
        const Accuracy& accuracy)
      : name_(name), got_(got), expected_(expected), accuracy_(accuracy) {}

  Agreement agreement(const Place& place) const {
    Agreement result{.check = figures(), .real_values = scales_.real_values()};
    Check& check = result.check;
    if (check.passed) {
      if (!accuracy_.allowance.is_set()) remark_on_a_pass(check);
      return result;
    }
    Diagnosis finding =
        diagnose(name_, got_, expected_, {accuracy_.precision, scales_.whole().largest, blur()},
                 [&](std::int64_t position, double value) {
                   return rule_.at(scales_.at(position), position, value).pass;
                 });
    check.detail = describe_worst(place, check);
    const std::string doubt = reason_to_doubt(finding);
    check.undecided = !doubt.empty();
    if (check.undecided) check.detail += ". " + doubt;
    result.diagnosis = std::move(finding.sentences);
    result.picture = std::move(finding.picture);
    return result;
  }

 private:
  // The relative error with which a right result may start.
  double blur() const {
    const double largest = scales_.whole().largest;
    return std::max(accuracy_.may_be_single ? roundoff_of(DType::f32) : 0,
                    largest > 0 ? accuracy_.printed.at(largest) / largest : 0);
  }

  const Scale& worst_scale() const { return scales_.at(tally_.worst.position); }
  double unit() const { return worst_scale().largest > 0 ? worst_scale().largest : 1; }

  Check figures() const {
    Check check{.name = name_, .passed = tally_.beyond == 0, .reason = rule_.reason()};
    if (rule_.is_exact() && !accuracy_.allowance.is_set()) {
      check.error = tally_.beyond;
      return check;
    }
    check.kind = CheckKind::tolerance;
    // Without any error, the limit of a typical element tells the most.
    const double limit =
        tally_.worst.error > 0
            ? tally_.worst.limit
            : rule_.least_at(worst_scale(), worst_scale().largest) +
                  (accuracy_.allowance.is_set() ? 0 : accuracy_.printed.at(worst_scale().largest));
    check.limit = std::isfinite(limit / unit()) ? limit / unit() : 0;
    if (std::isfinite(tally_.worst.error / unit())) check.error = tally_.worst.error / unit();
    return check;
  }

  std::string describe_worst(const Place& place, const Check& check) const {
    const std::int64_t stored = tally_.worst.position;
    std::int64_t position = 0;
    std::int64_t rest = stored;
    for (const std::int64_t side : expected_.spec.shape)
      position = position * side + std::exchange(rest, rest / side) % side;
    if (!expected_.is_column_major) position = stored;
    const std::string element = fmt::format(
        "{} {}", place ? place(position) : name_ + expected_.spec.index_text(position),
        describe_values(Cursor(got_).element(stored), Cursor(expected_).element(stored), 0));
    if (check.kind == CheckKind::exact)
      return fmt::format("{}; {} of {} elements differ, limit 0", element, tally_.beyond,
                         expected_.spec.count());
    return fmt::format("{}; error {:.3g}, limit {:.3g}{}", element, tally_.worst.error / unit(),
                       check.limit, unit() == 1 ? "" : fmt::format(", in units of {:.6g}", unit()));
  }

  void remark_on_a_pass(Check& check) const {
    if (tally_.excused > 0) {
      check.passed =
          tally_.responsive >= least_predictable_share * (tally_.responsive + tally_.unpredictable);
      check.detail = fmt::format(
          "{} is not predictable in {} of {} elements: there, inputs moved by rounding make the "
          "reference disagree with itself, as in a chaotic run. {}",
          name_, tally_.unpredictable, count_,
          check.passed
              ? "The others were checked"
              : R"(Shorten the run, write out its early states too, or use "check": "statistical")");
    } else if (has_a_bias()) {
      check.passed = false;
      check.detail = fmt::format(
          "each element of {} is within its limit, but they err one way, which rounding does not. "
          "If that is acceptable, say so with --tolerance {:.1g}; --rtol judges each by its own "
          "size",
          name_, rounded_up(2 * std::max(check.limit, check.error.value_or(0))));
    } else if (tally_.sheltered > 0.1 * count_) {
      check.detail = fmt::format(
          "{} of the {} elements of {} are off by over 10%, and pass as they are within ten "
          "roundings of the largest; --rtol judges each by its own size",
          tally_.sheltered, count_, name_);
    }
    check.undecided = !check.passed;
  }

  bool has_a_bias() const {
    if (count_ < least_to_show_a_bias || is_complex(expected_.spec.dtype) ||
        is_complex(got_.spec.dtype))
      return false;
    const double multiples = std::abs(tally_.sheltered_multiples_on_balance);
    if (multiples > std::max({2 * least_to_show_a_bias, 0.2 * count_, 0.8 * tally_.sheltered}))
      return true;
    if (accuracy_.printed.step > 0 || accuracy_.printed.digits > 0)
      return 2 * std::abs(tally_.last_digits_on_balance) > count_;
    // Noise that stands alone may well have a mean.
    return !accuracy_.measured && tally_.sizes > 0 &&
           std::abs(tally_.errors) > std::max(least_bias, 8 * roundoff_) * tally_.sizes;
  }

  // Noise differs nearly everywhere, by its own size, and in no pattern.
  bool may_be_noise(const Diagnosis& finding) const {
    const double ceiling = noise_ceiling(roundoff_);
    const double size = worst_scale().largest;
    if (accuracy_.holds_counts) return false;
    // As a solver's residual does, which is a difference of such quantities.
    if (accuracy_.printed.digits > 0 &&
        tally_.largest_beyond < std::min(20 * roundoff_of(DType::f64), 0.01 * size) &&
        size > 100 * roundoff_)
      return true;
    if (tally_.largest_beyond > ceiling || size > ceiling) return false;
    return size == 0 || (size > 1e-3 * roundoff_ && tally_.largest_beyond > 0.01 * size &&
                         (count_ < 3 || (!finding.is_systematic && 16 * tally_.beyond >= count_)));
  }

  std::string reason_to_doubt(const Diagnosis& finding) const {
    const Zone zone = tally_.worst.zone;
    const std::string options =
        fmt::format("--rtol {:.1g} --atol {:.1g}", rounded_up(rule_.relative()),
                    rounded_up(tally_.largest_beyond));
    if (accuracy_.allowance.is_set())
      return zone == Zone::doubt ? "That passes only if far larger values set the scale: say what "
                                   "may pass with --rtol and --atol"
                                 : "";
    if (finding.is_flushed) return "";  // Rounding does not leave exact zeros.
    const double leaning = std::max(tally_.outward, tally_.beyond - tally_.outward);
    if (zone == Zone::accumulated && leaning >= one_sided_share * tally_.beyond &&
        10 * tally_.beyond >= count_) {
      return fmt::format(
          "The errors lean one way, as accumulated rounding does over {:g} operations, in the port "
          "or in the reference: add in a wider type, or accept them with {}",
          std::round(rule_.operations()), options);
    }
    if (zone == Zone::doubt) {
      const bool is_coarser = accuracy_.printed_by_port.at(unit()) > accuracy_.printed.at(unit()) &&
                              tally_.worst.error <= 2 * accuracy_.printed_by_port.at(unit());
      return fmt::format(
          "That may be {}. If so, accept it with {}; without --atol, it is judged by each "
          "element's own size",
          is_coarser                ? "only the rounding of fewer printed digits"
          : accuracy_.may_be_single ? "the rounding of FP32, which --precision f32 declares"
          : worst_scale().doubtful > 10 * std::max(tally_.worst.size, worst_scale().typical)
              ? fmt::format("rounding, if values as large as {:.3g} are results of the same kind",
                            worst_scale().doubtful)
              : "accumulated rounding",
          options);
    }
    if (accuracy_.measured) return "";
    if (finding.looks_chaotic)
      return "A chaotic run does that: compare a shorter one, or give --spec both programs, and "
             "the limit is measured";
    return may_be_noise(finding)
               ? fmt::format("Both may be zero but for rounding. If so, accept it with {}",
                             fmt::format("--atol {:.1g}", rounded_up(10 * tally_.largest_beyond)))
               : "";
  }

  const std::string& name_;
  const Variable& got_;
  const Variable& expected_;
  const Accuracy& accuracy_;
  double roundoff_ = roundoff_of(accuracy_.precision);
  Scales scales_{expected_, roundoff_};
  Rule rule_{accuracy_, expected_};
  Tally tally_ = tally_of(got_, expected_, accuracy_, scales_, rule_);
  double count_ = static_cast<double>(expected_.spec.count());
};

void put_in_row_order(Variable& variable) {
  if (!variable.is_column_major) return;
  variable.read = in_memory("", read_whole(variable)).read;
  variable.is_column_major = false;
}

}  // namespace

Agreement judge_array(const std::string& name, Variable got, Variable expected,
                      const Accuracy& accuracy, const Place& place) {
  const Shape found = squeezed(got.spec.shape);
  const Shape wanted = squeezed(expected.spec.shape);
  if (found != wanted && got.spec.count() + expected.spec.count() > 0) {
    return mismatch(
        name, fmt::format("{} is {}, and should have the shape of {}{}", name, got.spec.text(),
                          expected.spec.text(),
                          std::equal(found.rbegin(), found.rend(), wanted.begin(), wanted.end())
                              ? ": it looks transposed"
                              : ""));
  }
  const bool is_mixed = got.is_column_major != expected.is_column_major && wanted.size() > 1;
  if (is_mixed) {
    put_in_row_order(got);
    put_in_row_order(expected);
  }
  // It is read twice or more.
  if (expected.compressed_rows > 0 && expected.spec.count() > 0 && !is_mixed)
    expected.read = in_memory("", expected.read(0, expected.spec.count())).read;
  if (got.spec.shape != expected.spec.shape) got.compressed_rows = 0;
  got.spec.shape = expected.spec.shape;
  // Each side may mark what is missing in its own way, or the port may not say how it does.
  for (const double fill : expected.fills)
    got.fills.insert(got.fills.end(),
                     {fill, static_cast<float>(std::clamp<double>(fill, -FLT_MAX, FLT_MAX))});
  got.is_column_major = expected.is_column_major;
  return Judge(name, got, expected, accuracy).agreement(place);
}

Agreement mismatch(const std::string& name, const std::string& detail) {
  return {{.name = name, .reason = "it is there, with the right shape", .detail = detail}};
}

Agreement undecided(const std::string& name, const std::string& detail) {
  return {{.name = name, .reason = "it can be compared", .detail = detail, .undecided = true}};
}

}  // namespace reprise::harness
