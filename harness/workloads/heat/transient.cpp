// A transient's temperatures, against its own walkers and against the finite-volume scheme.

#include <fmt/format.h>

#include "harness/workloads/common/lattice.hpp"
#include "harness/workloads/heat/judge.hpp"
#include "reference/heat/serial.hpp"

namespace reprise::harness::heat_adapter {
namespace {

using heat::Face;
using std::int64_t;

// Voxels times steps, when the scheme is not asked for: a few seconds.
constexpr double usual_transient_work = 1e9;
constexpr int slabs = 4;
constexpr std::size_t least_transient_walkers = 64;
// A wall that no walker has met yet may have been due this many.
constexpr double unseen_events = 3;

// A logarithm of k's ratio between neighbouring layers of cells, past which one k a cell is crude.
constexpr double coarse_step = 0.3;
constexpr double few_walkers_per_cell = 32;
constexpr int64_t finest_refresh = 8;

// As the walk labels its voxels, with each cell's mean in place of its walkers'.
std::vector<std::uint8_t> labels_for(const Setup& setup, const heat::Cells& grid,
                                     std::span<const std::uint8_t> phases,
                                     const std::vector<double>& field) {
  const heat::Box& box = setup.box();
  const std::vector<double> capacities = setup.capacities();
  std::vector<int64_t> cells;
  std::vector<std::array<double, 2>> heat_and_capacity(grid.count());
  for (int64_t voxel = 0; voxel < box.voxels(); ++voxel) {
    const auto along = [&](int axis) {
      return static_cast<int>(voxel / box.stride(axis) % box.sides[axis]);
    };
    cells.push_back(reference::cell_of(box, grid, {along(0), along(1), along(2)}));
    heat_and_capacity[cells.back()][0] += capacities[phases[voxel]] * field[voxel];
    heat_and_capacity[cells.back()][1] += capacities[phases[voxel]];
  }
  const heat::Levels& levels = setup.levels;
  std::vector<std::uint8_t> labels(box.voxels());
  for (int64_t voxel = 0; voxel < box.voxels(); ++voxel) {
    const auto [heat, capacity] = heat_and_capacity[cells[voxel]];
    const int64_t carried = capacity > 0 ? setup.scale.carried(heat / capacity) : 0;
    labels[voxel] = static_cast<std::uint8_t>(
        phases[voxel] * levels.count +
        std::clamp<int64_t>((carried - levels.lowest) / levels.width, 0, levels.count - 1));
  }
  return labels;
}

std::vector<double> solve(const Setup& setup, std::span<const std::uint8_t> phases, int bin,
                          int64_t refresh) {
  std::vector<double> field(phases.size());
  for (std::size_t voxel = 0; voxel < field.size(); ++voxel)
    field[voxel] = setup.initial_temperature(static_cast<int64_t>(voxel), phases[voxel]);
  if (!setup.is_coupled())
    heat::conduct(setup.conduction, phases, setup.rate, setup.steps(), field);
  for (int64_t step = 0; setup.is_coupled() && step < setup.steps(); step += refresh)
    heat::conduct(setup.conduction, labels_for(setup, {setup.box(), bin}, phases, field),
                  setup.rate, std::min(refresh, setup.steps() - step), field);
  return field;
}

class Walkers {
 public:
  explicit Walkers(const Hearing& hearing)
      : sample_(hearing.walkers),
        scale_(hearing.setup.scale),
        positions_(positions_in(hearing.evidence.outputs.at("positions"))),
        carried_(hearing.evidence.outputs.at("carried").values<int64_t>()) {}

  int64_t size() const { return sample_.size(); }
  const heat::Position& position(int64_t i) const { return positions_[sample_[i]]; }
  int64_t carried(int64_t i) const { return carried_[sample_[i]]; }
  double temperature(int64_t i) const {
    return scale_.origin + scale_.unit * static_cast<double>(carried(i));
  }

 private:
  const Units& sample_;
  heat::Scale scale_;
  const heat::Position* positions_;
  std::span<const int64_t> carried_;
};

void check_last_frame(Hearing& hearing, const Walkers& walkers) {
  const Setup& setup = hearing.setup;
  reference::Census census(setup.box(), setup.cells());
  for (int64_t i = 0; i < walkers.size(); ++i) census.add(walkers.position(i), walkers.carried(i));
  const Shape shape = shape_of(setup.box().dimensions, setup.cells().sides);
  const Arrays expected =
      allocate({{"temperature", {DType::f32, shape}}, {"counts", {DType::u32, shape}}});
  census.write(setup.scale, expected.at("temperature").values<float>().data(),
               expected.at("counts").values<std::uint32_t>().data());
  for (const auto& [name, array] : expected) {
    char* last =
        hearing.evidence.outputs.at(name).data() + (setup.frames - 1) * array.spec().bytes();
    hearing.verdict.checks.push_back(check_exact("last " + name, Against::reference,
                                                 Array::copy_of({array.spec(), last}), array));
  }
}

void check_energy(Hearing& hearing, const Walkers& walkers) {
  const auto start = hearing.evidence.inputs.at("start_carried").values<int64_t>();
  int64_t changed = 0;
  for (int64_t i = 0; i < walkers.size(); ++i)
    changed += walkers.carried(i) != start[hearing.walkers[i]] ? 1 : 0;
  hearing.verdict.checks.push_back(lattice_adapter::check_exact_values<int64_t>(
      "walkers whose heat changed", Against::oracle, {changed}, {0}));
}

// With k that depends on temperature, the noise of a cell's mean and the rounding to levels bias
// the bonds. This allows for both, as a standard error in shares of the span.
double coupling_error(const Setup& setup) {
  double spread = 0;
  for (std::size_t phase = 0; setup.is_coupled() && phase < setup.phases.size(); ++phase) {
    const auto levels = std::span(setup.conduction.materials)
                            .subspan(phase * setup.levels.count, setup.levels.count);
    const auto [least, most] = std::ranges::minmax(levels, {}, &heat::Material::conductivity);
    if (least.conductivity > 0)
      spread = std::max(spread, std::log(most.conductivity / least.conductivity));
  }
  const double per_cell =
      static_cast<double>(setup.walkers) / static_cast<double>(setup.cells().count());
  return spread * (1 / per_cell + 1.0 / setup.levels.count) / 8;
}

// A walker in a voxel carries that voxel's temperature on average. Errors are shares of the span of
// temperatures, added to 1 so that the test's relative biases are such shares too.
void test_slabs(Hearing& hearing, const Walkers& walkers, const std::vector<double>& field) {
  const Setup& setup = hearing.setup;
  const heat::Box& box = setup.box();
  Range range = setup.temperatures;
  for (const double value : field) range.include(value);
  const double span =
      std::max({range.span(), setup.largest_gain, 1e-9 * std::abs(range.low), 1e-30});
  for (int axis = 0; axis < box.dimensions; ++axis) {
    std::array<std::vector<double>, slabs> differences;
    for (int64_t i = 0; i < walkers.size(); ++i) {
      const int at = reference::fold(box, walkers.position(i))[axis];
      differences[at * slabs / box.sides[axis]].push_back(
          (walkers.temperature(i) - field[reference::voxel_of(box, walkers.position(i))]) / span);
    }
    for (int slab = 0; slab < slabs; ++slab) {
      if (differences[slab].size() < least_transient_walkers) continue;
      Estimate mean = mean_of(differences[slab]);
      mean = {1 + mean.value,
              mean.error + unseen_events / static_cast<double>(differences[slab].size()),
              mean.freedom};
      hearing.tests.means(
          {fmt::format("1 + the temperature's error over its span, in quarter {} along {}",
                       slab + 1, axis_names[axis])},
          mean, {1, coupling_error(setup)});
    }
  }
}

// The last frame's temperature in each layer of cells, between those of any fixed faces.
std::vector<double> layers_along(const Hearing& hearing, int axis) {
  const Setup& setup = hearing.setup;
  const heat::Box grid{.sides = setup.cells().sides};
  const Arrays& outputs = hearing.evidence.outputs;
  const auto temperatures = outputs.at("temperature").values<float>().last(grid.voxels());
  const auto counts = outputs.at("counts").values<std::uint32_t>().last(grid.voxels());
  std::vector<double> layers(grid.sides[axis]);
  std::vector<double> walkers(layers.size());
  for (int64_t cell = 0; cell < grid.voxels(); ++cell) {
    const int64_t layer = cell / grid.stride(axis) % grid.sides[axis];
    if (counts[cell] > 0) layers[layer] += double{temperatures[cell]} * counts[cell];
    walkers[layer] += counts[cell];
  }
  std::ranges::transform(layers, walkers, layers.begin(), std::divides());
  std::erase_if(layers, [](double value) { return std::isnan(value); });
  for (const int upper : {0, 1}) {
    const Face& face = setup.conduction.faces[2 * axis + upper];
    if (face.kind == Face::Kind::fixed)
      layers.insert(upper == 1 ? layers.end() : layers.begin(), face.temperature);
  }
  return layers;
}

void warn_of_pores(Hearing& hearing) {
  const heat::Box& box = hearing.setup.box();
  const std::vector<double> capacities = hearing.setup.capacities();
  const std::span<const std::uint8_t> phases = hearing.phases();
  for (int face = 0; face < 2 * box.dimensions; ++face) {
    const Face::Kind kind = hearing.setup.conduction.faces[face].kind;
    const int side = box.sides[face / 2];
    const int64_t stride = box.stride(face / 2);
    const int64_t area = box.voxels() / side;
    int64_t pores = 0;
    for (int64_t i = 0; kind != Face::Kind::insulated && i < area; ++i)
      pores +=
          capacities[phases[(i / stride * side + face % 2 * (side - 1)) * stride + i % stride]] == 0
              ? 1
              : 0;
    if (pores == area || (pores > 0 && kind == Face::Kind::flux)) {
      hearing.warnings.push_back(fmt::format(
          "{:.3g}% of {} is pores, which take no heat",
          100 * static_cast<double>(pores) / static_cast<double>(area), face_names[face]));
    }
  }
}

}  // namespace

void doubt_cells(Hearing& hearing) {
  const Setup& setup = hearing.setup;
  if (!setup.is_coupled()) return;
  const auto more_walkers = [&](double factor) {
    return Setting{"walkers",
                   fmt::to_string(std::llround(factor * static_cast<double>(setup.walkers)))};
  };
  const double lacking = few_walkers_per_cell * static_cast<double>(setup.cells().count()) /
                         static_cast<double>(setup.walkers);
  if (lacking > 1) {
    hearing.doubts.push_back({"a cell has too few walkers to give k its temperature; raise walkers",
                              "walkers",
                              {more_walkers(2 * lacking)},
                              2 * lacking});
  }
  double step = 0;
  for (int axis = 0; setup.bin > 1 && axis < setup.box().dimensions; ++axis) {
    const std::vector<double> layers = layers_along(hearing, axis);
    for (std::size_t i = 1; i < layers.size(); ++i) {
      for (const Phase& phase : setup.phases) {
        const double k = phase.conductivity_at(layers[i]);
        if (k > 0)
          step = std::max(step, std::abs(std::log(phase.conductivity_at(layers[i - 1]) / k)));
      }
    }
  }
  if (step > coarse_step) {
    // An unset bin follows the walkers.
    const double halving = std::exp2(setup.box().dimensions);
    hearing.doubts.push_back({fmt::format("k changes {:.2g}-fold from one cell to the next, which "
                                          "biases the result; lower bin and raise walkers",
                                          std::exp(step)),
                              setup.is_bin_given ? "bin" : "walkers",
                              {more_walkers(halving)},
                              halving});
  }
}

void Judge::judge_transient(Hearing& hearing) {
  const Walkers walkers(hearing);
  check_last_frame(hearing, walkers);
  warn_of_pores(hearing);
  const auto& faces = setup_.conduction.faces;
  if (std::ranges::count(faces, Face::Kind::insulated, &Face::kind) == std::ssize(faces))
    check_energy(hearing, walkers);

  std::vector<double> temperatures(walkers.size());
  for (int64_t i = 0; i < walkers.size(); ++i) temperatures[i] = walkers.temperature(i);
  const Estimate mean = mean_of(temperatures);
  hearing.verdict.observables["mean_temperature"] = {mean.value, mean.error};

  const double work =
      static_cast<double>(setup_.box().voxels()) * static_cast<double>(setup_.steps());
  const double allowed = setup_.is_coupled() ? usual_transient_work / 4 : usual_work;
  if (setup_.finite_volume == "never" || (setup_.finite_volume == "auto" && work > allowed)) return;
  const std::span<const std::uint8_t> phases = hearing.phases();
  if (last_field_.empty()) {
    last_field_ = solve(setup_, phases, setup_.bin, setup_.refresh);
    const bool is_coarse =
        setup_.is_coupled() && (setup_.bin > 1 || setup_.refresh > finest_refresh);
    finest_field_ = is_coarse ? solve(setup_, phases, 1, finest_refresh) : last_field_;
  }
  test_slabs(hearing, walkers, last_field_);
  const std::vector<double> capacities = setup_.capacities();
  double heat = 0;
  double capacity = 0;
  for (std::size_t voxel = 0; voxel < phases.size(); ++voxel) {
    heat += capacities[phases[voxel]] * finest_field_[voxel];
    capacity += capacities[phases[voxel]];
  }
  hearing.verdict.observables["mean_temperature_finite_volume"] = {heat / capacity};
}

double mean_temperature(const Setup& setup, const Arrays& outputs, int64_t frame,
                        const std::function<bool(int64_t)>& keep) {
  const int64_t cells = setup.cells().count();
  const auto temperatures = outputs.at("temperature").values<float>().subspan(frame * cells);
  const auto counts = outputs.at("counts").values<std::uint32_t>().subspan(frame * cells);
  double sum = 0;
  double walkers = 0;
  for (int64_t cell = 0; cell < cells; ++cell) {
    if (counts[cell] == 0 || (keep && !keep(cell))) continue;
    sum += double{temperatures[cell]} * counts[cell];
    walkers += counts[cell];
  }
  return walkers > 0 ? sum / walkers : NAN;
}

}  // namespace reprise::harness::heat_adapter
