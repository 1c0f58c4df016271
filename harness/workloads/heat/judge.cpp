// The checks that both modes have.

#include "harness/workloads/heat/judge.hpp"

#include <fmt/ranges.h>

#include <cstring>

#include "harness/core/agreement/warnings.hpp"
#include "harness/workloads/common/lattice.hpp"
#include "reference/heat/serial.hpp"

namespace reprise::harness::heat_adapter {
namespace {

using std::int64_t;

// The rows of a sample of walkers, from an array of one or more rows for each.
Array rows_of(const Array& array, const Units& sample, int64_t walkers) {
  const Shape& shape = array.spec().shape;
  const int64_t layers = shape.size() == 3 ? shape[0] : 1;
  const int64_t width = array.spec().count() / (layers * walkers);
  const int64_t bytes = width * element_bytes(array.spec().dtype);
  Array rows({array.spec().dtype, {layers, sample.size(), width}});
  for (int64_t i = 0; i < layers * sample.size(); ++i) {
    const int64_t row = i / sample.size() * walkers + sample[i % sample.size()];
    std::memcpy(rows.data() + i * bytes, array.data() + row * bytes, bytes);
  }
  return rows;
}

void compare_sample(Hearing& hearing) {
  const Evidence& evidence = hearing.evidence;
  const auto rows = [&](const Array& array) {
    return rows_of(array, evidence.units, hearing.setup.walkers);
  };
  for (const char* name : {"positions", hearing.setup.is_transient ? "carried" : "path"}) {
    hearing.verdict.checks.push_back(check_exact(name, Against::reference,
                                                 rows(evidence.outputs.at(name)),
                                                 rows(evidence.expected->at(name))));
  }
}

// Detailed balance keeps the walkers in proportion to heat capacity.
void check_spread(Hearing& hearing) {
  const heat::Box& box = hearing.setup.box();
  const std::span<const std::uint8_t> phases = hearing.phases();
  std::array<int64_t, 256> voxels{};
  for (const std::uint8_t phase : phases) ++voxels[phase];
  std::vector<double> capacities = hearing.setup.capacities();
  double total = 0;
  for (std::size_t i = 0; i < capacities.size(); ++i)
    total += capacities[i] *= static_cast<double>(voxels[i]);
  const auto largest = std::ranges::max_element(capacities);

  double strays = 0;
  double in_largest = 0;
  const heat::Position* positions = positions_in(hearing.evidence.outputs.at("positions"));
  for (int64_t i = 0; i < hearing.walkers.size(); ++i) {
    const heat::Position& position = positions[hearing.walkers[i]];
    const std::uint8_t phase = phases[reference::voxel_of(box, position)];
    bool is_stray = capacities[phase] == 0;
    for (int axis = 0; axis < 3; ++axis) {
      const bool is_bounded = box.edges[axis] == heat::Edge::walls || axis == box.dimensions;
      is_stray |= is_bounded && (position[axis] < 0 || position[axis] >= box.sides[axis]);
    }
    strays += is_stray ? 1 : 0;
    in_largest += phase == largest - capacities.begin() ? 1 : 0;
  }
  hearing.verdict.checks.push_back(lattice_adapter::check_exact_values<double>(
      "walkers in a pore or past a wall", Against::oracle, {strays}, {0}));
  const double share = *largest / total;
  const double expected = share * static_cast<double>(hearing.walkers.size());
  if (share < 1) {
    hearing.tests.score({"walkers in the largest phase"},
                        {in_largest - expected, expected * (1 - share), 1, expected,
                         "a relative error in its capacity"});
  }
}

// It shows a user how the file and the materials were read.
std::string phases_text(const Hearing& hearing) {
  constexpr std::size_t listed = 8;
  const Setup& setup = hearing.setup;
  std::array<double, 256> voxels{};
  for (const std::uint8_t phase : hearing.phases()) ++voxels[phase];
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < std::min(listed, setup.phases.size()); ++i) {
    const auto& [k, capacity] = setup.conduction.materials[i * setup.levels.count];
    parts.push_back(fmt::format("{:.3g}% has k {}{:g}{}",
                                100 * voxels[i] / static_cast<double>(setup.box().voxels()),
                                setup.is_coupled() ? "from " : "", k,
                                setup.is_transient ? fmt::format(" and C {:g}", capacity) : ""));
  }
  return fmt::format("of the volume, {}{}", fmt::join(parts, "; "),
                     setup.phases.size() > listed ? "; ..." : "");
}

}  // namespace

Review Judge::review(const Specimen& specimen) {
  const Arrays known;
  const Evidence evidence{
      specimen.implementation, specimen.inputs, specimen.outputs, nullptr, specimen.units, known};
  Hearing hearing{setup_, evidence, Units(setup_.walkers)};
  setup_.is_transient ? doubt_cells(hearing) : judge_conductivity(hearing);
  return {hearing.doubts};
}

Verdict Judge::operator()(const Evidence& evidence) {
  const bool is_sampled = !setup_.is_coupled() && evidence.units.size() < setup_.walkers;
  const bool is_partial = is_sampled && evidence.implementation.role == Role::reference;
  Hearing hearing{setup_, evidence, is_partial ? evidence.units : Units(setup_.walkers)};
  if (evidence.expected != nullptr)
    is_sampled ? compare_sample(hearing)
               : lattice_adapter::check_all_exact(evidence, hearing.verdict);
  check_spread(hearing);
  setup_.is_transient ? judge_transient(hearing) : judge_conductivity(hearing);

  Verdict& verdict = hearing.verdict;
  std::ranges::move(hearing.tests.checks(), std::back_inserter(verdict.checks));
  const auto passed = std::ranges::find(verdict.checks, true, &Check::passed);
  if (passed != verdict.checks.end()) add_warnings(*passed, hearing.warnings);
  const auto silent = std::ranges::find_if(
      verdict.checks, [](const Check& check) { return check.passed && check.detail.empty(); });
  if (setup_.volume.is_scan() && silent != verdict.checks.end())
    silent->detail = phases_text(hearing);
  return verdict;
}

}  // namespace reprise::harness::heat_adapter
