// A random problem, for the tests of the walk and the solver.
#pragma once

#include "reference/heat/run.hpp"
#include "reference/heat/samples.hpp"
#include "reference/heat/serial.hpp"
#include "reference/heat/solver.hpp"
#include "reference/support/splitmix.hpp"

namespace reprise::test {

struct HeatTrial {
  // With more than two labels, the last is a pore. Every kind of face occurs.
  HeatTrial(const heat::Box& box, int label_count, std::int64_t walkers)
      : conduction{box}, labels(box.voxels()), positions(walkers), carried(walkers) {
    using Kind = heat::Face::Kind;
    const SplitMix stream(box.voxels() + label_count);
    std::vector<double> capacities;
    for (int i = 0; i < label_count; ++i) {
      const double scale = i >= 2 && i == label_count - 1 ? 0 : 1;
      conduction.materials.push_back({scale * (1 + i * 5 % 7), scale * (1 + i % 3)});
      capacities.push_back(conduction.materials.back().capacity);
    }
    for (int direction = 0; direction < 6; ++direction) {
      const std::array<heat::Face, 4> faces{
          {{Kind::fixed, 2}, {Kind::flux, 0, -0.3}, {Kind::convective, 5, 0, 1.5}, {}}};
      if (box.edges[direction / 2] == heat::Edge::walls)
        conduction.faces[direction] = faces[direction % 4];
    }
    for (std::size_t i = 1; i < labels.size(); ++i)
      labels[i] = static_cast<std::uint8_t>(stream.bits(i) % label_count);
    reference::scatter(box, labels, capacities, 7, positions);
    for (std::int64_t i = 0; i < walkers; ++i) carried[i] = scale.carried(stream.uniform(i));
  }

  heat::Rules rules() const { return {conduction, conduction.least_rate(), scale, 0x123456789}; }

  void walk(std::int64_t first, std::int64_t count) {
    const heat::Rules made = rules();
    for (std::int64_t i = 0; i < std::ssize(positions); ++i)
      reference::walk(made, labels, i, first, count, positions[i], carried[i]);
  }

  heat::Conduction conduction;
  heat::Scale scale{-1, 0x1p-24};
  std::vector<std::uint8_t> labels;
  std::vector<heat::Position> positions;
  std::vector<std::int64_t> carried;
};

// Its k depends on temperature, and x_low is held at 1.
inline heat::Body heated_body() {
  using enum heat::Edge;
  heat::Body body{{3, {8, 4, 4}, {walls, walls, periodic}}, {{{{0, 1}, {1, 2}}}, {{{0, 3}}}}};
  body.faces[0] = {heat::Face::Kind::fixed, 1};
  return body;
}

inline std::vector<std::uint8_t> laminate_in(const heat::Box& box) {
  std::vector<std::uint8_t> phases(box.voxels());
  heat::fill_sample(phases, box, heat::Sample::laminate, 0.5, 0);
  return phases;
}

// Each voxel is one of the phases, at random.
struct SolverTrial {
  SolverTrial(const heat::Box& box, const std::vector<double>& conductivities)
      : body{box}, phases(box.voxels()) {
    for (const double k : conductivities) body.phases.push_back({{{0, k}}});
    const SplitMix stream(box.voxels());
    for (std::size_t i = 0; i < phases.size(); ++i)
      phases[i] = static_cast<std::uint8_t>(stream.bits(i) % conductivities.size());
  }

  heat::Body body;
  std::vector<std::uint8_t> phases;
};

// Arrays for all of a medium's fields.
struct HostFields {
  explicit HostFields(const heat::Medium& medium)
      : extents{std::ssize(medium.axes), medium.box.voxels(), medium.box.dimensions},
        temperature(extents[0] * extents[1]),
        flux(extents[0] * extents[1] * extents[2]) {}
  heat::Fields at(double* temperatures, float* fluxes) const {
    return {{temperatures, {extents[0], extents[1]}}, {fluxes, extents}};
  }
  heat::Fields view() { return at(temperature.data(), flux.data()); }

  std::array<std::int64_t, 3> extents;
  std::vector<double> temperature;
  std::vector<float> flux;
};

}  // namespace reprise::test
