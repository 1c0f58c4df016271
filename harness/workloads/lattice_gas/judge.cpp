#include <numeric>

#include "harness/workloads/common/lattice.hpp"
#include "harness/workloads/lattice_gas/setup.hpp"

namespace reprise::harness::lattice_gas_adapter {
namespace {

using std::int64_t;

// A turned particle gains 2, which is 4 in the lattice's units.
constexpr int64_t push_momentum = 4;
// The known values are simulations too, with other amplitudes and lengths of run.
constexpr double known_tolerance = 0.1;
constexpr double separation_tolerance = 0.02;
constexpr double noisy_share = 0.1;
constexpr double highest_speed = 0.15;
// The force turns fewer particles where the flow is fast, which bends the channel's parabola.
constexpr double highest_channel_speed = 0.04;
constexpr double least_viscosity = 0.2;
constexpr int64_t drop_settling_steps = 600;
constexpr int64_t lengthening = 4;
constexpr int64_t steps_between_frames = 8;
constexpr int64_t most_chosen_frames = 512;

// Frames are correlated, so the error comes from eight blocks of them.
Observable mean_over_frames(const std::vector<double>& values) {
  const int64_t count = std::ssize(values);
  const double mean =
      std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(count);
  if (count < least_blocks) return {mean};
  std::vector<double> blocks(least_blocks);
  for (int64_t block = 0; block < least_blocks; ++block) {
    const int64_t first = block * count / least_blocks;
    blocks[block] =
        mean_of(std::span(values).subspan(first, (block + 1) * count / least_blocks - first)).value;
  }
  return {mean, mean_of(blocks).error};
}

class Measurements {
 public:
  Measurements(const Setup& setup, const Arrays& inputs, const Arrays& outputs)
      : setup_(setup), outputs_(outputs), start_(setup.state_in(inputs.at("start"))) {
    for (int64_t i = 0; i < setup.frames; ++i) totals_.push_back(lattice_gas::totals_of(frame(i)));
  }

  void check_conservation(Verdict& verdict) const {
    const lattice_gas::Totals first = lattice_gas::totals_of(start_);
    std::vector<int64_t> found;
    std::vector<int64_t> expected;
    int64_t pushed = pushes_[0];
    for (int64_t i = 0; const lattice_gas::Totals& totals : totals_) {
      pushed += pushes_[++i];
      found.insert(found.end(), {totals.reds, totals.blues});
      expected.insert(expected.end(), {first.reds, first.blues});
      if (setup_.has_solids()) continue;
      found.insert(found.end(), {totals.momentum_x, totals.momentum_y});
      expected.insert(expected.end(),
                      {first.momentum_x + push_momentum * pushed, first.momentum_y});
    }
    verdict.checks.push_back(lattice_adapter::check_exact_values(
        setup_.has_solids() ? "reds and blues" : "reds, blues and momentum", Against::oracle, found,
        expected));
  }

  void observe(std::map<std::string, Observable>& observables) const {
    observables["separation"] = {separation_of(totals_.back())};
    observables["mixed_share"] = {static_cast<double>(totals_.back().mixed_sites) /
                                  static_cast<double>(setup_.options.sites())};
    const bool is_forced = setup_.options.force > 0;
    if (is_forced) {
      observables["flow"] = over_frames([&](int64_t i) {
        return static_cast<double>(totals_[i].momentum_x) / 2 /
               static_cast<double>(totals_[i].particles());
      });
    }
    if (setup_.start == "drop" && !setup_.has_solids())
      observables["surface_tension"] = over_frames(
          [&](int64_t i) { return lattice_gas::surface_tension(frame(i)).value_or(NAN); });
    if (setup_.start == "wave" && !setup_.has_solids() && !is_forced)
      observables["viscosity"] = wave_viscosity();
    if (setup_.start == "single" && setup_.is_channel && !setup_.mask && is_forced)
      observables["viscosity"] = channel_viscosity();
  }

 private:
  lattice_gas::State frame(int64_t i) const { return setup_.state_in(outputs_.at("frames"), i); }

  Observable over_frames(const std::function<double(int64_t)>& measure) const {
    std::vector<double> values(setup_.frames);
    for (int64_t i = 0; i < setup_.frames; ++i) values[i] = measure(i);
    return mean_over_frames(values);
  }

  // The amplitude decays as exp(-viscosity k^2 t). Its noise is a random walk, so the ends of the
  // run say as much as a fit would.
  Observable wave_viscosity() const {
    const bool from_start = setup_.frames == 1;
    const double before = lattice_gas::wave_amplitude(from_start ? start_ : frame(0));
    const auto elapsed = static_cast<double>(setup_.steps - (from_start ? 0 : setup_.step_of(0)));
    const double after = lattice_gas::wave_amplitude(frame(setup_.frames - 1));
    const double decay = elapsed * std::pow(2 * std::numbers::pi / setup_.options.width, 2);
    // The variance of the amplitude at rest, with each channel filled independently.
    const double noise = 6 * setup_.density * (1 - setup_.density) *
                         static_cast<double>(setup_.options.sites()) /
                         std::pow(totals_.back().particles(), 2);
    return {std::log(before / after) / decay,
            std::sqrt(noise * std::abs(1 / (after * after) - 1 / (before * before))) / decay};
  }

  Observable channel_viscosity() const {
    const double pushes = std::accumulate(pushes_.begin() + 1, pushes_.end(), 0.0);
    const double gradient = 2 * pushes / static_cast<double>(setup_.steps - setup_.warmup) /
                            (1.0 * setup_.options.width * (setup_.options.height - 2));
    const auto [curvature, error] =
        over_frames([&](int64_t i) { return lattice_gas::channel_curvature(frame(i)); });
    const double viscosity = gradient / (2 * *curvature);
    return {viscosity,
            error ? std::optional(std::abs(viscosity * *error / *curvature)) : std::nullopt};
  }

  const Setup& setup_;
  const Arrays& outputs_;
  lattice_gas::State start_;
  std::span<const int64_t> pushes_ = outputs_.at("pushes").values<int64_t>();
  std::vector<lattice_gas::Totals> totals_;
};

// Of three decay times of a channel's slowest mode, or of the ringing of a drop that starts at
// rest.
int64_t settling_steps(const Setup& setup) {
  if (setup.start == "drop") return drop_settling_steps;
  return std::llround(
      3 * std::pow(setup.options.height * lattice_gas::row_spacing / std::numbers::pi, 2) /
      least_viscosity);
}

// A wave only fades in a longer run. The others gain by it.
Doubt doubt_length(const Setup& setup, const std::string& cause, const std::string& blamed) {
  if (setup.start == "wave") return {cause, setup.given.contains("steps") ? "steps" : "dims"};
  const int64_t warmup = setup.given.contains("warmup") ? setup.warmup : settling_steps(setup);
  const int64_t steps = warmup + lengthening * (setup.steps - setup.warmup);
  Doubt doubt{cause,
              setup.given.contains("steps") ? "steps" : blamed,
              {{"steps", fmt::to_string(steps)}},
              static_cast<double>(steps) / static_cast<double>(setup.steps)};
  if (!setup.given.contains("warmup")) doubt.remedy.push_back({"warmup", fmt::to_string(warmup)});
  if (!setup.given.contains("frames"))
    doubt.remedy.push_back(
        {"frames",
         fmt::to_string(std::min((steps - warmup) / steps_between_frames, most_chosen_frames))});
  return doubt;
}

}  // namespace

double separation_of(const lattice_gas::Totals& totals) {
  return static_cast<double>(totals.excess) /
         static_cast<double>(std::max<int64_t>(1, totals.particles()));
}

Review review_frames(const Setup& setup, const Specimen& specimen) {
  std::map<std::string, Observable> observables;
  Measurements(setup, specimen.inputs, specimen.outputs).observe(observables);
  Review review;
  const bool is_viscometer = setup.is_channel && observables.contains("viscosity");
  if (is_viscometer && setup.warmup < settling_steps(setup)) {
    review.doubts.push_back(doubt_length(
        setup, fmt::format("the flow needs a warmup of about {} steps", settling_steps(setup)),
        "warmup"));
  }
  for (const std::string name : {"surface_tension", "viscosity"}) {
    if (!observables.contains(name)) continue;
    const auto& [value, error] = observables.at(name);
    if (name == "surface_tension" && !std::isfinite(*value)) {
      review.warnings.emplace_back("no surface_tension, as the drop has no inside or no outside");
    } else if (!(error < noisy_share * *value) || !error) {
      review.doubts.push_back(doubt_length(
          setup, name + " may be lost in noise; take more sites (dims), steps or frames",
          "frames"));
    }
  }
  const double flow = observables.contains("flow") ? *observables.at("flow").value : 0;
  if (flow > (is_viscometer ? highest_channel_speed : highest_speed))
    review.warnings.push_back(
        fmt::format("a flow of {:.2g} is too fast to be trusted; lower force", flow));
  return review;
}

Verdict judge_frames(const Setup& setup, const Evidence& evidence) {
  Verdict verdict;
  if (evidence.expected != nullptr) lattice_adapter::check_all_exact(evidence, verdict);
  const Measurements measurements(setup, evidence.inputs, evidence.outputs);
  measurements.check_conservation(verdict);
  measurements.observe(verdict.observables);
  for (const auto& [name, known] : evidence.known) {
    const double expected = known.at(0).real();
    verdict.checks.push_back(check_close(
        name, Against::oracle, Array::of<double>({}, {*verdict.observables.at(name).value}),
        expected,
        name == "separation"
            ? Tolerance{separation_tolerance, expected, "several times the scatter of runs"}
            : Tolerance{known_tolerance, expected,
                        "the known value's own bias, and the run's noise"}));
  }
  return verdict;
}

}  // namespace reprise::harness::lattice_gas_adapter
