#include "harness/workloads/sde/kuramoto.hpp"
#include "reference/sde/kuramoto.hpp"
#include "reference/sde/order.hpp"

namespace reprise::harness::sde_adapter {
namespace {

using std::int64_t;

// Of a sine from the special-function unit, and of the roundings of a step.
constexpr double single_step_error = 0x1p-18;
constexpr double double_step_error = 0x1p-44;
// The fast logarithm's worst, in a normal number.
constexpr double single_normal_error = 0x1p-10;
// Runs that have been apart for longer are compared only by their statistics.
constexpr int64_t short_steps = 64;
constexpr int64_t compared_field_steps = 8;

double step_error(const Population& setup) {
  return setup.is_single() ? single_step_error : double_step_error;
}

// The last field and histogram, against the final phases themselves.
void check_own(const Population& setup, const Arrays& outputs, Verdict& verdict) {
  const sde::Ensemble& ensemble = setup.ensemble;
  const Array angles = phases.in(outputs).converted(DType::f64);
  std::vector<Complex> means(ensemble.members);
  std::vector<Complex> recorded(ensemble.members);
  std::vector<int64_t> counts(ensemble.members * setup.bins);
  std::vector<int64_t> counted;
  for (int64_t member = 0; member < ensemble.members; ++member) {
    means[member] =
        sde::exact_field(angles.values<double>().subspan(member * setup.paths, setup.paths));
    recorded[member] = setup.measured_field(outputs, member).back();
    const auto row =
        histogram(outputs).first((member + 1) * setup.histogram_stride()).last(setup.bins);
    counted.insert(counted.end(), row.begin(), row.end());
  }
  reference::count_phases(setup.kuramoto(), angles.values<double>().data(), setup.bins, setup.bins,
                          counts.data());
  verdict.add(check_close(
      "the last field", Against::oracle, Array::of<Complex>({ensemble.members}, recorded),
      Array::of<Complex>({ensemble.members}, means),
      {step_error(setup) + roundoff_of(DType::f64) * std::sqrt(static_cast<double>(ensemble.paths)),
       1, "the final phases' mean, but for the rounding of sines and sums"}));
  verdict.add(
      lattice_adapter::check_exact_values("the last histogram", Against::oracle, counted, counts));
}

// The reference may have taken over the run's own state, so they part at the first field that
// differs.
void check_short_time(const Population& setup, const Pairing& run, Verdict& verdict) {
  const auto got = field(run);
  const auto expected = field(run.expected);
  const int64_t parted = std::ranges::mismatch(got.first(setup.steps), expected).in1 - got.begin();
  double kick = 0;
  for (int64_t member = 0; member < setup.ensemble.members; ++member)
    kick = std::max(kick, std::sqrt(2 * setup.table.at(2 * member + 1).real() * setup.dt));
  const double normal_error = setup.is_single() ? kick * single_normal_error : 0;

  std::vector<Complex> ours;
  std::vector<Complex> theirs;
  const int64_t count = std::min(compared_field_steps, setup.steps - parted) + 1;
  for (int64_t first = parted; first < std::ssize(got); first += setup.steps + 1) {
    std::ranges::copy(got.subspan(first, count), std::back_inserter(ours));
    std::ranges::copy(expected.subspan(first, count), std::back_inserter(theirs));
  }
  const Shape shape{setup.ensemble.members, count};
  verdict.add(check_close(
      "field", Against::reference, Array::of(shape, ours), Array::of(shape, theirs),
      {static_cast<double>(count) * step_error(setup) +
           normal_error / static_cast<double>(setup.paths),
       1, fmt::format("the roundings of the {} steps from step {}", count - 1, parted)}));

  const int64_t apart = setup.steps - parted;
  if (apart > short_steps) return;
  const Array& now = phases.in(run);
  const Array& wanted = phases.in(run.expected);
  double worst = 0;
  for (int64_t i = 0; i < setup.ensemble.count() && !std::isnan(worst); ++i) {
    const double moved = (now.at(i) - wanted.at(i)).real();
    const double error = std::abs(std::remainder(moved, 2 * std::numbers::pi));
    // A fast oscillator's phase is large before it is wrapped, and so are its roundings.
    const double turned =
        frequencies.is_in(run) ? abs(frequencies.in(run).at(i % setup.paths)) * setup.dt : 0;
    if (!(error / (1 + turned) <= worst)) worst = error / (1 + turned);
  }
  verdict.add(check_bound(
      "phases", Against::reference, worst,
      {4 * (static_cast<double>(apart + 1) * step_error(setup) + normal_error), 1,
       fmt::format("in radians: the roundings of {} steps, which may grow fourfold", apart)},
      "an oscillator has left the reference's"));
}

// For every run. The statistical tests come last, as they share one rate of false alarms.
void conclude(const Population& setup, const Evidence& run, StatisticalTests& tests,
              Verdict& verdict) {
  check_own(setup, run.outputs, verdict);
  if (setup.scan.empty()) {
    const Estimate order = setup.order(run.outputs, 0);
    setup.test_known(tests, run.known, "order", order);
    verdict.observables["order"] = observed(order);
  }
  verdict.add(tests.checks());
}

}  // namespace

void declare_checks(const Population& setup, Problem& problem) {
  problem.oracle([&setup](const Evidence& run, Verdict& verdict) {
    if (phases.in(run).first_non_finite())
      throw InputError("the phases overflow; lower coupling, frequency or dt");
    StatisticalTests tests;
    conclude(setup, run, tests, verdict);
  });
  problem.compare([&setup](const Pairing& run, Verdict& verdict) {
    StatisticalTests tests;
    check_short_time(setup, run, verdict);
    for (const int64_t member : std::set<int64_t>{0, setup.ensemble.members - 1}) {
      Estimate expected = setup.order(run.expected, member);
      expected.error = std::hypot(expected.error, short_steps * step_error(setup));
      tests.means({setup.scan.empty() ? "order" : fmt::format("order at point {}", member),
                   Against::reference, setup.margin.bias},
                  setup.order(run.outputs, member), expected);
    }
    conclude(setup, run, tests, verdict);
  });
}

}  // namespace reprise::harness::sde_adapter
