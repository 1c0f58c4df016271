#include "reference/heat/experiment.hpp"

#include <atomic>
#include <iomanip>
#include <ranges>
#include <sstream>
#include <stdexcept>

#include "reference/heat/serial.hpp"
#include "reference/support/threads.hpp"

namespace reprise::heat {
namespace {

using std::int64_t;

// A threshold resolves about 1.4e-9, which is 1% of this.
constexpr double least_probability = 1e-7;
constexpr int most_levels = 64;
constexpr int least_levels = 8;
constexpr double walkers_per_cell = 64;
// The default walk crosses a box of up to this many voxels in each window.
constexpr double longest_crossing = 100;

[[noreturn]] void refuse(const auto&... parts) {
  std::ostringstream message;
  (message << ... << parts);
  throw std::invalid_argument(message.str());
}

int64_t divide_up(double amount, int64_t share) {
  return static_cast<int64_t>(std::max(1.0, std::ceil(amount / static_cast<double>(share))));
}

void require_resolvable(const Conduction& conduction, double rate) {
  const auto labels = static_cast<int>(conduction.materials.size());
  for (int from = 0; from < labels; ++from) {
    for (int to = 0; to < labels; ++to) {
      const double bond = conduction.bond(from, to);
      if (bond > 0 && bond < least_probability * rate * conduction.materials[from].capacity) {
        refuse(
            "the phases' conductivity over capacity differs by more than 1e7; give the poorest "
            "conductor a conductivity of 0");
      }
    }
  }
}

void require_sound(const Body& body) {
  if (body.phases.empty() || body.phases.size() > max_labels)
    refuse("there must be from 1 to ", max_labels, " phases");
  if (!body.initial.empty() && body.initial.size() != body.phases.size())
    refuse("initial has ", body.initial.size(), " values, for ", body.phases.size(), " phases");
  if (!body.initial_field.empty() && std::ssize(body.initial_field) != body.box.voxels())
    refuse("initial_field needs a value for each voxel");
  for (const Phase& phase : body.phases) {
    if (phase.conductivities.empty()) refuse("a phase has no conductivity");
    for (const auto& [temperature, k] : phase.conductivities) {
      if (k == 0 && phase.conductivities.size() > 1)
        refuse("a conductivity that depends on temperature must stay above 0");
    }
  }
}

void require_a_conductor(const std::vector<Material>& materials) {
  if (std::ranges::count(materials, 0.0, &Material::conductivity) == std::ssize(materials))
    refuse("no phase has a conductivity above 0");
}

// The temperatures that the levels cover. Only a flux leads beyond those that are given.
Range levels_range(const Body& body) {
  const Range tabulated = body.tabulated();
  if (std::ranges::count(body.faces, Face::Kind::flux, &Face::kind) > 0) return tabulated;
  const auto [low, high] = body.temperatures();
  return {std::clamp(tabulated.low, low, high), std::clamp(tabulated.high, low, high)};
}

// By phase and level, at the temperatures that the levels cover.
std::vector<Material> transient_materials(const Body& body, Levels& levels) {
  require_sound(body);
  const std::vector<Phase>& phases = body.phases;
  const bool varies = body.tabulated().span() > 0;
  if (varies) {
    levels.count = std::min(most_levels, max_labels / static_cast<int>(phases.size()));
    if (levels.count < least_levels)
      refuse("k can depend on temperature with up to ", max_labels / least_levels, " phases");
  }

  const Range covered = varies ? levels_range(body) : Range();
  const bool has_capacities =
      std::ranges::any_of(phases, [](const Phase& phase) { return phase.capacity.has_value(); });
  std::vector<Material> materials;
  for (std::size_t i = 0; i < phases.size(); ++i) {
    const double capacity = phases[i].capacity.value_or(has_capacities ? 0 : 1);
    for (int level = 0; level < levels.count; ++level) {
      const double k = phases[i].conductivity_at(
          varies ? covered.low + covered.span() * (level + 0.5) / levels.count : 0);
      if (k > 0 && capacity == 0)
        refuse("phase ", std::setprecision(15), phases[i].label.value_or(i),
               " conducts, so it needs a capacity above 0");
      materials.push_back({k, k > 0 ? capacity : 0});
    }
  }
  require_a_conductor(materials);
  return materials;
}

// With its materials and its rate.
Experiment begin_plan(const Body& body, bool is_transient, int64_t walkers, std::uint64_t seed) {
  if (walkers < 1 || walkers > max_walkers) refuse("there must be from 1 to 2^32 walkers");
  if (std::ranges::count(body.stretch, 1) < 3)
    refuse("a walk needs cubic voxels; only the solver of the conductivity takes others");
  Experiment plan{body, is_transient, walkers, seed, {body.box, {}, body.faces, body.voxel}};
  plan.conduction.materials =
      is_transient ? transient_materials(body, plan.levels) : steady_materials(body);
  plan.rate = plan.conduction.least_rate();
  require_resolvable(plan.conduction, plan.rate);
  return plan;
}

int usual_bin(const Box& box, int64_t walkers) {
  const auto is_too_fine = [&](int edge) {
    return static_cast<double>(Cells(box, edge).count()) * walkers_per_cell >
           static_cast<double>(walkers);
  };
  return *std::ranges::partition_point(std::views::iota(1, std::ranges::max(box.sides)),
                                       is_too_fine);
}

// The sum over all walkers fits 62 bits, even if each gained at every step.
void choose_scale(Experiment& plan) {
  for (const Face& face : plan.conduction.faces) {
    for (const double capacity : plan.capacities()) {
      if (capacity > 0)
        plan.largest_gain =
            std::max(plan.largest_gain,
                     std::abs(face.flux) * plan.conduction.voxel / (plan.rate * capacity));
    }
  }
  const Range temperatures = plan.body.temperatures();
  const Range covered = plan.is_coupled() ? levels_range(plan.body) : temperatures;
  const Range reach{std::min(temperatures.low, covered.low),
                    std::max(temperatures.high, covered.high)};
  const double largest_sum =
      (reach.span() + static_cast<double>(plan.steps()) * plan.largest_gain) *
      static_cast<double>(plan.walkers);
  plan.scale = {temperatures.low, std::ldexp(1, std::ilogb(std::max(largest_sum, 1e-30)) - 60)};
  if (!plan.is_coupled()) return;
  Levels& levels = plan.levels;
  levels.lowest = plan.scale.carried(covered.low);
  levels.width =
      std::max<int64_t>(1, (plan.scale.carried(covered.high) - levels.lowest) / levels.count);
}

}  // namespace

double Phase::conductivity_at(double temperature) const {
  const auto above = conductivities.upper_bound(temperature);
  if (above == conductivities.begin()) return above->second;
  const auto below = std::prev(above);
  if (above == conductivities.end()) return below->second;
  return std::lerp(below->second, above->second,
                   (temperature - below->first) / (above->first - below->first));
}

Range Body::temperatures() const {
  Range range;
  for (const Face& face : faces) {
    if (face.kind == Face::Kind::fixed || face.kind == Face::Kind::convective)
      range.include(face.temperature);
  }
  for (const double value : initial_field.empty() ? std::span(initial) : initial_field)
    range.include(value);
  if (initial.empty() && initial_field.empty()) range.include(0);
  return range;
}

Range Body::tabulated() const {
  Range range;
  for (const Phase& phase : phases) {
    if (phase.conductivities.size() == 1) continue;
    for (const auto& [temperature, k] : phase.conductivities) range.include(temperature);
  }
  return range;
}

double Body::initial_temperature(int64_t index, std::uint8_t phase) const {
  if (!initial_field.empty()) return initial_field[index];
  return initial.empty() ? 0 : initial[phase];
}

std::vector<double> Experiment::capacities() const {
  std::vector<double> by_phase(body.phases.size());
  for (std::size_t i = 0; i < by_phase.size(); ++i)
    by_phase[i] = conduction.materials[i * levels.count].capacity;
  return by_phase;
}

std::vector<Material> steady_materials(const Body& body) {
  if (body.box.has_walls()) refuse("the conductivity needs a periodic or mirrored box");
  require_sound(body);
  const bool varies = body.tabulated().span() > 0;
  if (varies && body.initial.empty())
    refuse("k depends on temperature: set initial to the one at which it is wanted");
  std::vector<Material> materials;
  for (std::size_t i = 0; i < body.phases.size(); ++i) {
    const double k = body.phases[i].conductivity_at(varies ? body.initial[i] : 0);
    materials.push_back({k, k > 0 ? 1.0 : 0.0});
  }
  require_a_conductor(materials);
  return materials;
}

// The slowest mode decays in period^2 / (4 pi^2 D) steps, and D is at least 1 / (2 d contrast).
// A window is five times as long.
Experiment plan_conductivity(const Body& body, const ConductivityOptions& options) {
  const Box& box = body.box;
  Experiment plan = begin_plan(body, false, options.walkers, options.seed);
  const std::vector<Material>& materials = plan.conduction.materials;
  double contrast = 1;
  for (const Material& material : materials) {
    if (material.conductivity > 0) contrast = std::max(contrast, plan.rate / material.conductivity);
  }
  const int period = std::max({box.period(0), box.period(1), box.period(2), 8});
  double usual = windows * std::pow(std::min<double>(period, longest_crossing), 2) *
                 box.dimensions * contrast / 4;
  // Pores bend the paths, which the contrast does not show.
  if (std::ranges::count(materials, 0.0, &Material::conductivity) > 0) usual *= 10;
  const double wanted = options.steps ? static_cast<double>(*options.steps) : usual;
  plan.frame_steps = std::min(divide_up(wanted, windows), max_steps / windows);
  return plan;
}

Experiment plan_transient(const Body& body, const TransientOptions& options) {
  if (options.frames < 1 || options.bin.value_or(1) < 1 || options.refresh.value_or(1) < 1)
    refuse("frames, bin and refresh must be at least 1");
  Experiment plan = begin_plan(body, true, options.walkers, options.seed);
  plan.frames = options.frames;
  plan.bin = options.bin.value_or(usual_bin(body.box, plan.walkers));

  const double wanted = options.time ? *options.time / plan.time_step() * (1 - 1e-12)
                                     : static_cast<double>(options.steps);
  if (!(wanted <= max_steps)) {
    refuse(std::setprecision(3), "time needs ", wanted, " steps of ", plan.time_step(),
           " s, and the limit is ", max_steps, "; check voxel and capacity");
  }
  plan.frame_steps = divide_up(wanted, plan.frames);
  if (options.refresh && !plan.is_coupled())
    refuse("refresh needs a k that depends on temperature");
  if (plan.is_coupled()) {
    plan.refresh =
        std::min(plan.frame_steps, options.refresh.value_or(int64_t{8} * plan.bin * plan.bin));
    plan.frame_steps =
        divide_up(static_cast<double>(plan.frame_steps), plan.refresh) * plan.refresh;
  }
  if (plan.steps() > max_steps) refuse("whole frames need over ", max_steps, " steps");
  // Shorter steps end the last frame at just that time.
  if (options.time)
    plan.rate *=
        std::max(1.0, static_cast<double>(plan.steps()) * plan.time_step() / *options.time);
  choose_scale(plan);
  return plan;
}

std::vector<double> Body::properties() const {
  std::vector<double> table;
  for (const Phase& phase : phases) {
    table.insert(table.end(),
                 {static_cast<double>(phase.conductivities.size()), phase.capacity.value_or(0)});
    for (const auto& [temperature, k] : phase.conductivities)
      table.insert(table.end(), {temperature, k});
  }
  return table;
}

// The last cells may be smaller.
std::array<std::vector<double>, 3> Experiment::cell_edges() const {
  std::array<std::vector<double>, 3> edges;
  for (int axis = 0; axis < 3; ++axis) {
    for (int64_t i = 0; i <= (axis < box().dimensions ? cells().sides[axis] : 0); ++i)
      edges[axis].push_back(static_cast<double>(std::min<int64_t>(i * bin, box().sides[axis])) *
                            conduction.voxel);
  }
  return edges;
}

void place_walkers(std::span<const std::uint8_t> phases, std::span<Position> positions,
                   std::span<int64_t> carried, const Experiment& experiment) {
  const Box& box = experiment.box();
  if (std::ssize(phases) != box.voxels() ||
      std::ranges::max(phases) >= experiment.body.phases.size())
    refuse("each voxel needs one of the body's phases");
  if (experiment.is_transient && carried.size() != positions.size())
    refuse("each walker needs a temperature");
  reference::scatter(box, phases, experiment.capacities(), experiment.seed, positions);
  if (!experiment.is_transient) return;
  std::ranges::transform(positions, carried.begin(), [&](const Position& position) {
    const int64_t voxel = reference::voxel_of(box, position);
    return experiment.scale.carried(experiment.body.initial_temperature(voxel, phases[voxel]));
  });
}

Spread spread_of(std::span<const Position> positions, std::span<const std::uint8_t> phases,
                 const Experiment& experiment) {
  const Box& box = experiment.box();
  const auto voxels = count_phases(phases);
  std::vector<double> capacities = experiment.capacities();
  double total = 0;
  for (std::size_t i = 0; i < capacities.size(); ++i)
    total += capacities[i] *= static_cast<double>(voxels[i]);
  const auto largest = std::ranges::max_element(capacities);

  constexpr int64_t walkers_a_part = 1 << 14;
  std::atomic<int64_t> strays = 0;
  std::atomic<int64_t> in_largest = 0;
  parallel_ranges(std::ssize(positions), walkers_a_part, [&](int64_t first, int64_t end) {
    int64_t own_strays = 0;
    int64_t own_in_largest = 0;
    for (const Position& position : positions.subspan(first, end - first)) {
      const std::uint8_t phase = phases[reference::voxel_of(box, position)];
      bool is_stray = capacities[phase] == 0;
      for (int axis = 0; axis < 3; ++axis) {
        const bool is_bounded = box.edges[axis] == Edge::walls || axis == box.dimensions;
        is_stray |= is_bounded && (position[axis] < 0 || position[axis] >= box.sides[axis]);
      }
      own_strays += is_stray ? 1 : 0;
      own_in_largest += phase == largest - capacities.begin() ? 1 : 0;
    }
    strays += own_strays;
    in_largest += own_in_largest;
  });
  return {static_cast<double>(strays), static_cast<double>(in_largest), *largest / total};
}

std::array<int64_t, 256> count_phases(std::span<const std::uint8_t> phases) {
  std::array<int64_t, 256> voxels{};
  constexpr int64_t voxels_a_part = 1 << 20;
  parallel_ranges(std::ssize(phases), voxels_a_part, [&](int64_t first, int64_t end) {
    std::array<int64_t, 256> own{};
    for (const std::uint8_t phase : phases.subspan(first, end - first)) ++own[phase];
    for (std::size_t i = 0; i < own.size(); ++i) {
      if (own[i] > 0) std::atomic_ref(voxels[i]) += own[i];
    }
  });
  return voxels;
}

}  // namespace reprise::heat
