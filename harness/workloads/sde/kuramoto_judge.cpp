#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "harness/workloads/common/lattice.hpp"
#include "harness/workloads/sde/kuramoto.hpp"
#include "reference/sde/kuramoto.hpp"

namespace reprise::harness::sde_adapter {
namespace {

using std::int64_t;
using Complex = std::complex<double>;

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
  const Array phases = outputs.at("phases").converted(DType::f64);
  std::vector<Complex> means(ensemble.members);
  std::vector<Complex> recorded(ensemble.members);
  std::vector<int64_t> counts(ensemble.members * setup.bins);
  std::vector<int64_t> counted;
  for (int64_t member = 0; member < ensemble.members; ++member) {
    std::complex<long double> sum = 0;
    for (const double phase :
         phases.values<double>().subspan(member * ensemble.paths, ensemble.paths))
      sum += Complex(std::cos(phase), std::sin(phase));
    means[member] = Complex(sum) / static_cast<double>(ensemble.paths);
    recorded[member] = outputs.at("field").at((member + 1) * (ensemble.steps + 1) - 1);
    std::ranges::copy(outputs.at("histogram")
                          .values<int64_t>()
                          .first((member + 1) * setup.histogram_stride())
                          .last(setup.bins),
                      std::back_inserter(counted));
  }
  reference::count_phases(setup.kuramoto, phases.values<double>().data(), setup.bins, setup.bins,
                          counts.data());
  verdict.checks.push_back(check_close(
      "the last field", Against::oracle, Array::of<Complex>({ensemble.members}, recorded),
      Array::of<Complex>({ensemble.members}, means),
      {step_error(setup) + roundoff_of(DType::f64) * std::sqrt(static_cast<double>(ensemble.paths)),
       1, "the final phases' mean, but for the rounding of sines and sums"}));
  verdict.checks.push_back(
      lattice_adapter::check_exact_values("the last histogram", Against::oracle, counted, counts));
}

// The reference may have taken over the run's own state, so they part at the first field that
// differs.
void check_short_time(const Population& setup, const Evidence& evidence, Verdict& verdict) {
  const sde::Ensemble& ensemble = setup.ensemble;
  const auto got = evidence.outputs.at("field").values<Complex>();
  const auto expected = evidence.expected->at("field").values<Complex>();
  const int64_t parted =
      std::ranges::mismatch(got.first(ensemble.steps), expected).in1 - got.begin();
  double kick = 0;
  for (int64_t member = 0; member < ensemble.members; ++member)
    kick = std::max(kick, std::sqrt(2 * setup.constants.at(2 * member + 1).real() * setup.dt));
  const double normal_error = setup.is_single() ? kick * single_normal_error : 0;

  std::vector<Complex> ours;
  std::vector<Complex> theirs;
  const int64_t count = std::min(compared_field_steps, ensemble.steps - parted) + 1;
  for (int64_t first = parted; first < std::ssize(got); first += ensemble.steps + 1) {
    std::ranges::copy(got.subspan(first, count), std::back_inserter(ours));
    std::ranges::copy(expected.subspan(first, count), std::back_inserter(theirs));
  }
  const Shape shape{ensemble.members, count};
  verdict.checks.push_back(check_close(
      "field", Against::reference, Array::of(shape, ours), Array::of(shape, theirs),
      {static_cast<double>(count) * step_error(setup) +
           normal_error / static_cast<double>(ensemble.paths),
       1, fmt::format("the roundings of the {} steps from step {}", count - 1, parted)}));

  const int64_t apart = ensemble.steps - parted;
  if (apart > short_steps) return;
  double worst = 0;
  for (int64_t i = 0; i < ensemble.count() && !std::isnan(worst); ++i) {
    const double moved =
        (evidence.outputs.at("phases").at(i) - evidence.expected->at("phases").at(i)).real();
    const double error = std::abs(std::remainder(moved, 2 * std::numbers::pi));
    // A fast oscillator's phase is large before it is wrapped, and so are its roundings.
    const double turned =
        setup.has_frequencies
            ? abs(evidence.inputs.at("frequencies").at(i % ensemble.paths)) * setup.dt
            : 0;
    if (!(error / (1 + turned) <= worst)) worst = error / (1 + turned);
  }
  verdict.checks.push_back(check_bound(
      "phases", Against::reference, worst,
      {4 * (static_cast<double>(apart + 1) * step_error(setup) + normal_error), 1,
       fmt::format("in radians: the roundings of {} steps, which may grow fourfold", apart)},
      "an oscillator has left the reference's"));
}

// The means of r over this many stretches of the measured steps.
std::vector<double> order_blocks(const Population& setup, const Arrays& outputs, int64_t member,
                                 int64_t count) {
  const sde::Ensemble& ensemble = setup.ensemble;
  const int64_t steps = ensemble.steps - ensemble.warmup;
  const auto field =
      outputs.at("field").values<Complex>().first((member + 1) * (ensemble.steps + 1)).last(steps);
  std::vector<double> blocks(std::min(steps, count));
  for (int64_t i = 0; i < steps; ++i) blocks[i * std::ssize(blocks) / steps] += abs(field[i]);
  for (int64_t block = 0; double& sum : blocks) {
    const auto first_of = [&](int64_t which) {
      return (which * steps + std::ssize(blocks) - 1) / std::ssize(blocks);
    };
    sum /= static_cast<double>(first_of(block + 1) - first_of(block));
    ++block;
  }
  return blocks;
}

}  // namespace

Estimate order_of(const Population& setup, const Arrays& outputs, int64_t member) {
  return mean_of(order_blocks(setup, outputs, member, least_blocks));
}

// By the correlation of neighbouring blocks, which is about a third where each spans two
// correlation times. A scan has many tries, and is allowed more.
bool is_unsettled(const Population& setup, const Arrays& outputs, int64_t member) {
  constexpr double negligible_variance = 1e-8;
  const std::vector<double> blocks = order_blocks(setup, outputs, member, 4 * least_blocks);
  const double variance = variance_of(blocks).value;
  double jumps = 0;
  for (std::size_t i = 1; i < blocks.size(); ++i) jumps += std::pow(blocks[i] - blocks[i - 1], 2);
  const double correlation = 1 - jumps / (2 * variance * static_cast<double>(blocks.size() - 1));
  return variance > negligible_variance && correlation > (setup.scan.empty() ? 0.4 : 0.6);
}

Verdict judge_population(const Population& setup, const Evidence& evidence) {
  if (evidence.expected == nullptr && evidence.outputs.at("phases").first_non_finite())
    throw InputError("the phases overflow; lower coupling, frequency or dt");
  Verdict verdict;
  StatisticalTests tests;
  if (evidence.expected != nullptr) {
    check_short_time(setup, evidence, verdict);
    for (const int64_t member : std::set<int64_t>{0, setup.ensemble.members - 1}) {
      Estimate expected = order_of(setup, *evidence.expected, member);
      expected.error = std::hypot(expected.error, short_steps * step_error(setup));
      tests.means({setup.scan.empty() ? "order" : fmt::format("order at point {}", member),
                   Against::reference, setup.margin},
                  order_of(setup, evidence.outputs, member), expected);
    }
  }
  check_own(setup, evidence.outputs, verdict);
  if (setup.scan.empty()) {
    const Estimate order = order_of(setup, evidence.outputs, 0);
    test_known(tests, setup, evidence.known, "order", order);
    verdict.observables["order"] = lattice_adapter::observed(order);
  }
  std::ranges::move(tests.checks(), std::back_inserter(verdict.checks));
  return verdict;
}

}  // namespace reprise::harness::sde_adapter
