#include "harness/agreement/array_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <mutex>
#include <tuple>
#include <utility>

#include "harness/agreement/diagnosis.hpp"
#include "harness/agreement/pieces.hpp"
#include "harness/agreement/rule.hpp"

namespace reprise::harness {
namespace {

constexpr double one_sided_share = 0.9;
constexpr double least_predictable_share = 0.05;

enum class Zone { pass, doubt, accumulated, fail };

struct Element {
  Zone zone = Zone::pass;
  double strain = -1;
  std::int64_t position = 0;
  double error = 0;
  double limit = 0;

  bool is_worse_than(const Element& other) const {
    return std::tuple(zone, strain, error, -position) >
           std::tuple(other.zone, other.strain, other.error, -other.position);
  }
};

struct Tally {
  Element worst;
  std::int64_t beyond = 0;   // Their limit for a pass.
  std::int64_t outward = 0;  // Of those, how many err away from zero.
  double largest_beyond = 0;
  std::int64_t excused = 0;     // They differ, where nothing can be predicted.
  std::int64_t responsive = 0;  // They depend on the inputs, and can be predicted.

  void add(const Tally& other) {
    if (other.worst.is_worse_than(worst)) worst = other.worst;
    beyond += other.beyond;
    outward += other.outward;
    largest_beyond = std::max(largest_beyond, other.largest_beyond);
    excused += other.excused;
    responsive += other.responsive;
  }
};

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
      : name_(name), got_(got), expected_(expected), accuracy_(accuracy) {
    std::mutex mutex;
    for_pieces(&got, expected, Order::any, [&](const Piece& piece) {
      const Tally tally = tally_of(piece);
      const std::scoped_lock lock(mutex);
      tally_.add(tally);
    });
  }

  Agreement agreement(const Place& place) const {
    Agreement result{.check = figures(), .real_values = scales_.real_values()};
    Check& check = result.check;
    if (check.passed) {
      if (tally_.excused > 0) tell_of_chaos(check);
      return result;
    }
    Diagnosis finding = diagnose(name_, got_, expected_, accuracy_.precision,
                                 scales_.whole().largest, [&](std::int64_t position, double value) {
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
  Tally tally_of(const Piece& piece) const {
    Tally tally;
    scales_.for_runs(
        piece.first, std::ssize(piece.values),
        [&](std::size_t /*part*/, std::int64_t i, std::int64_t end, std::int64_t step) {
          const Scale& scale = scales_.at(piece.first + i);
          for (const bool may_skip = !accuracy_.measured && expected_.fills.empty(); i < end;
               i += step) {
            const double size = std::abs(piece.values[i]);
            const double share = std::min(1.0, tally.worst.strain);
            const double error = std::abs(piece.errors[i]);
            if (!(may_skip && error <= share * rule_.least_at(scale, size) && error < INFINITY &&
                  share >= 0))
              count(tally, scale, piece.first + i, piece.values[i], piece.errors[i]);
          }
        });
    return tally;
  }

  void count(Tally& tally, const Scale& scale, std::int64_t position, double value,
             double signed_error) const {
    const double error = std::abs(signed_error);
    const Limits limits = rule_.at(scale, position, value);
    if (accuracy_.measured && limits.is_predictable && accuracy_.measured->at(position).gain > 0)
      ++tally.responsive;
    if (!limits.is_predictable && error <= limits.pass) {
      tally.excused += error > rule_.least_at(scale, std::abs(value)) ? 1 : 0;
      return;
    }
    const Element element{error <= limits.pass          ? Zone::pass
                          : error <= limits.doubt       ? Zone::doubt
                          : error <= limits.accumulated ? Zone::accumulated
                                                        : Zone::fail,
                          error == 0 ? 0 : error / limits.pass, position, error, limits.pass};
    if (element.is_worse_than(tally.worst)) tally.worst = element;
    if (element.zone == Zone::pass) return;
    ++tally.beyond;
    tally.outward += signed_error > 0 ? 1 : 0;
    tally.largest_beyond = std::max(tally.largest_beyond, error);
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

  void tell_of_chaos(Check& check) const {
    const double share = static_cast<double>(tally_.responsive) /
                         static_cast<double>(tally_.responsive + tally_.excused);
    check.passed = share >= least_predictable_share;
    check.undecided = !check.passed;
    check.detail = fmt::format(
        "{} is not predictable in {} of {} elements: there, rounding errors grow until the "
        "reference disagrees with itself, as in a chaotic run. {}",
        name_, tally_.excused, expected_.spec.count(),
        check.passed
            ? "The others were checked"
            : R"(Shorten the run, write out its early states too, or use "check": "statistical")");
  }

  // Noise differs nearly everywhere, by its own size, and in no pattern.
  bool may_be_noise(const Diagnosis& finding) const {
    const double ceiling = noise_ceiling(roundoff_);
    const double size = worst_scale().largest;
    if (tally_.largest_beyond > ceiling || size > ceiling || accuracy_.holds_counts) return false;
    const std::int64_t count = expected_.spec.count();
    return size == 0 || (size > 1e-3 * roundoff_ && tally_.largest_beyond > 0.01 * size &&
                         (count < 3 || (!finding.is_systematic && 16 * tally_.beyond >= count)));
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
    const auto leaning =
        static_cast<double>(std::max(tally_.outward, tally_.beyond - tally_.outward));
    if (zone <= Zone::accumulated && accuracy_.likely_operations &&
        leaning >= one_sided_share * static_cast<double>(tally_.beyond) && zone > Zone::doubt) {
      return fmt::format(
          "The errors lean one way, as accumulated rounding does over {:g} operations: add in a "
          "wider type, or accept them with {}",
          std::round(rule_.operations()), options);
    }
    if (zone == Zone::doubt) {
      const bool is_coarser = accuracy_.printed_by_port.at(unit()) > accuracy_.printed.at(unit()) &&
                              tally_.worst.error <= 2 * accuracy_.printed_by_port.at(unit());
      return fmt::format(
          "That may be {}. If so, accept it with {}; without --atol, it is judged by each "
          "element's own size",
          is_coarser                ? "the port's fewer printed digits"
          : accuracy_.may_be_single ? "the rounding of FP32, which --precision f32 declares"
          : worst_scale().doubtful > 100 * worst_scale().largest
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
               ? fmt::format("Both may be zero but for rounding. If so, accept it with {}", options)
               : "";
  }

  const std::string& name_;
  const Variable& got_;
  const Variable& expected_;
  const Accuracy& accuracy_;
  double roundoff_ = roundoff_of(accuracy_.precision);
  Scales scales_{expected_, roundoff_};
  Rule rule_{accuracy_, expected_};
  Tally tally_;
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
