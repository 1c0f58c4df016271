// The course of a solve, which is the same on both processors. It only proposes fields. What heat
// a field drives, and so its k, is each processor's own arithmetic. A Processor has:
//
//   allocate<T>(count), upload(span), read(pointer)   Memory that lasts as long as it does
//   scan(counts, n)                 Makes n counts into n + 1 offsets, and returns the last
//   each(n, step)                   step(i)
//   each(network, level, v, step)   step(i, the outflow of i in the field v)
//   sum(..., step, finish)          As either, and then finish(the sum of what they return)
//   cycle_at_once(levels)           The cycle from a level of `few_nodes`, if it has a quicker way
//   balance(grid, field, loads, f)  The heat that enters each voxel, and f(the dissipation)
//   product(grid, a, b, finish)     finish(the sum of bond * drop in a * drop in b)
//   flux(grid, field, scales, out)
#pragma once

#include <limits>

#include "reference/heat/multigrid.hpp"
#include "reference/heat/solver.hpp"

namespace reprise::heat {

// A Medium and its voxels, in the processor's memory.
struct VoxelGrid {
  constexpr double own_bond(int voxel) const {
    return bonds[std::int64_t{phases[voxel]} * (labels + 1)];
  }

  Box box;
  const std::uint8_t* phases = nullptr;
  const double* bonds = nullptr;
  int labels = 0;
  std::array<double, 3> weights{};
  VoxelNetwork network;
};

struct Field {
  double* temperature = nullptr;
  int axis = 0;
  double edge = 1;  // The mean drop from one voxel to the next.
};

inline VoxelGrid grid_of(const Medium& medium, const std::uint8_t* phases, const double* bonds) {
  return {medium.box, phases, bonds, static_cast<int>(medium.materials.size()), medium.weights};
}

inline Field field_of(const Medium& medium, const Fields& fields, std::int64_t index) {
  const int axis = medium.axes[index];
  return {fields.temperature[index].data(), axis, medium.edges[axis]};
}

// The numbers of conjugate gradients. They stay with the processor, and are read once an iteration.
struct SearchState {
  double dissipation = 0;
  double bound = 0;  // On its error, as of the last check.
  double fit = 0;    // load . result, which is roughly that error.
  double first_fit = 0;
  double bound_over_fit = 0;
  float length = 0;
  float inertia = 0;
  int iterations = 0;
  bool wants_check = false;
};

namespace search {

// Loads are FP32, so once the fit has fallen this far they are found anew from the field. Their
// rounding in a good conductor has to cross the poor ones, so it counts for more with the contrast.
inline double trusted_fall(const Medium& medium) {
  return std::clamp(1e-13 / medium.weakest_bond, 1e-9, 1e-3);
}

inline constexpr double usual_bound_over_fit = 30;

struct Store {
  constexpr void operator()(double sum) const { *total = adds ? *total + sum : sum; }
  double* total;
  bool adds = false;
};

struct CountStrangers {
  constexpr double operator()(int voxel) const { return grid.phases[voxel] >= grid.labels ? 1 : 0; }
  VoxelGrid grid;
};

struct LayBonds {
  constexpr void operator()(int voxel) const {
    const VoxelNetwork& network = grid.network;
    const double* bonds = grid.bonds + std::int64_t{grid.phases[voxel]} * grid.labels;
    int faces = 0;
    for (int axis = 0, rest = voxel; axis < 3; rest /= grid.box.sides[axis++]) {
      const int at = rest % grid.box.sides[axis];
      const bool is_last = at == grid.box.sides[axis] - 1;
      faces |= ((at == 0 ? 1 : 0) | (is_last ? 2 : 0)) << 2 * axis;
      const int next = is_last ? voxel - network.spans[axis] : voxel + network.strides[axis];
      const bool is_cut = next == voxel || (is_last && grid.box.edges[axis] == Edge::mirror);
      network.upwards[axis][voxel] =
          is_cut ? 0 : static_cast<float>(grid.weights[axis] * bonds[grid.phases[next]]);
    }
    network.faces[voxel] = static_cast<std::uint8_t>(faces);
  }
  VoxelGrid grid;
};

// A mirror across the gradient keeps its temperature, half a voxel away.
struct LayGround {
  constexpr void operator()(int voxel) const {
    double walls = 0;
    for (int direction = 0; direction < 6; ++direction) {
      const int axis = direction / 2;
      if (axes[axis] && grid.box.edges[axis] == Edge::mirror &&
          grid.network.is_on_face(voxel, direction))
        walls += 2 * grid.weights[axis];
    }
    ground[voxel] = static_cast<float>(walls * grid.own_bond(voxel));
  }
  VoxelGrid grid;
  std::array<bool, 3> axes;
  float* ground;
};

// A uniform gradient.
struct Begin {
  constexpr void operator()(int voxel) const {
    const int side = grid.box.sides[field.axis];
    const int at = voxel / grid.network.strides[field.axis] % side;
    field.temperature[voxel] = grid.own_bond(voxel) > 0 ? (side - at - 0.5) * field.edge
                                                        : std::numeric_limits<double>::quiet_NaN();
  }
  VoxelGrid grid;
  Field field;
};

struct Restart {
  constexpr void operator()(int voxel) const {
    level.guess[voxel] = level.relaxation[voxel] * level.load[voxel];
    direction[voxel] = 0;
  }
  Level level;
  float* direction;
};

// p = z + beta p
struct Turn {
  constexpr void operator()(int voxel) const {
    direction[voxel] = result[voxel] + state->inertia * direction[voxel];
  }
  const SearchState* state;
  const float* result;
  float* direction;
};

// q = A p, and p . q
struct Probe {
  constexpr double operator()(int voxel, float outflow) const {
    response[voxel] = outflow;
    return double{direction[voxel]} * outflow;
  }
  const float* direction;
  float* response;
};

// alpha = r . z / p . q
struct SetLength {
  constexpr void operator()(double curvature) const {
    state->length = curvature > 0 ? static_cast<float>(state->fit / curvature) : 0;
    state->dissipation -= state->length * state->fit;
    ++state->iterations;
  }
  SearchState* state;
};

// T += alpha p, and r -= alpha q
struct Advance {
  constexpr void operator()(int voxel) const {
    const float length = state->length;
    field.temperature[voxel] += field.edge * length * direction[voxel];
    const float load = level.load[voxel] - length * level.result[voxel];
    level.load[voxel] = load;
    level.guess[voxel] = level.relaxation[voxel] * load;
  }
  const SearchState* state;
  Level level;
  Field field;
  const float* direction;
};

// beta = r . z over the last.
struct SetInertia {
  constexpr void operator()(double fit) const {
    SearchState& now = *state;
    if (is_first) {
      now.first_fit = fit;
      now.bound_over_fit = now.bound > 0 && fit > 0 ? 2 * now.bound / fit : usual_bound_over_fit;
    }
    const double likely_bound = fit * now.bound_over_fit;
    now.wants_check = !(fit > fall * now.first_fit) || now.iterations >= max_iterations ||
                      likely_bound < tolerance * std::max(now.dissipation, least_dissipation);
    now.inertia = is_first ? 0 : static_cast<float>(fit / now.fit);
    now.fit = fit;
  }
  SearchState* state;
  double tolerance;
  double least_dissipation;
  double fall;
  int max_iterations;
  bool is_first = true;
};

}  // namespace search

template <class Processor>
class Search {
 public:
  Search(Processor& processor, std::span<const std::uint8_t> phases, const Medium& medium)
      : on_(processor), medium_(medium), voxels_(static_cast<int>(medium.box.voxels())) {
    if (std::ssize(phases) != voxels_)
      throw std::invalid_argument("phases needs a value for each voxel");
    lay_out(phases);
    std::array<double, 3> cell_edges = medium.edges;
    for (std::size_t i = 0; levels_[i].nodes > 0; ++i)
      with_network(i, [&](const auto& network) { coarsen(network, cell_edges); });
    shared_levels_ = on_.upload(std::span<const Level>(levels_));
  }

  Solution solve(const Fields& fields, const std::function<void(double)>& progress) {
    const std::int64_t count = std::ssize(medium_.axes);
    const int dimensions = medium_.box.dimensions;
    fields.temperature.require("temperature", {count, voxels_});
    if (fields.flux.size() > 0) fields.flux.require("flux", {count, voxels_, dimensions});
    const auto field = [&](std::int64_t i) { return field_of(medium_, fields, i); };
    Solution found;
    for (std::int64_t i = 0; i < count; ++i) {
      const int a = medium_.axes[i];
      settle(field(i), found, [&] {
        if (progress) progress(static_cast<double>(i) / static_cast<double>(count));
      });
      for (std::int64_t j = 0; j < i; ++j) {
        const int b = medium_.axes[j];
        if (!medium_.couples(a, b) || found.k[a][a] == 0 || found.k[b][b] == 0) continue;
        on_.product(grid_, field(i), field(j), search::Store{total_});
        found.k[a][b] = found.k[b][a] = on_.read(total_) * medium_.to_conductivity(a, b);
      }
      if (fields.flux.size() > 0)
        on_.flux(grid_, field(i), medium_.to_flux(a), fields.flux[i].data());
    }
    return found;
  }

 private:
  template <class T>
  void allocate(std::int64_t count, T*& array) {
    array = on_.template allocate<T>(count);
  }

  void allocate_nodes(Level& level) {
    for (int** array : {&level.aggregate, &level.parent}) allocate(level.nodes, *array);
    for (float** array :
         {&level.ground, &level.relaxation, &level.load, &level.guess, &level.result})
      allocate(level.nodes, *array);
  }

  void with_network(std::size_t level, const auto& action) {
    level == 0 ? action(grid_.network) : action(CoarseNetwork(levels_[level].network));
  }

  void lay_out(std::span<const std::uint8_t> phases) {
    const Box& box = medium_.box;
    grid_ = grid_of(medium_, phases.data(), on_.upload(std::span(medium_.bonds)));
    allocate(1, total_);
    on_.sum(voxels_, search::CountStrangers{grid_}, search::Store{total_});
    if (on_.read(total_) > 0)
      throw std::invalid_argument("each voxel needs one of the body's phases");
    VoxelNetwork& network = grid_.network;
    for (int axis = 0; axis < 3; ++axis) {
      network.strides[axis] = static_cast<int>(box.stride(axis));
      network.spans[axis] = network.strides[axis] * (box.sides[axis] - 1);
      allocate(voxels_, network.upwards[axis]);
    }
    allocate(voxels_, network.faces);
    allocate(voxels_, direction_);
    on_.each(voxels_, search::LayBonds{grid_});
    allocate_nodes(levels_.emplace_back(Level{voxels_, box.sides, true}));
    on_.each(voxels_, search::LayGround{grid_, medium_.options.axes, levels_[0].ground});
  }

  // Only the cells' shortest edges are doubled, as the bonds along those are the strongest.
  static std::array<int, 3> halve(std::array<int, 3> cells, std::array<double, 3>& edges) {
    constexpr double similar = 1.5;
    double shortest = INFINITY;
    for (int axis = 0; axis < 3; ++axis) {
      if (cells[axis] > 1) shortest = std::min(shortest, edges[axis]);
    }
    for (int axis = 0; axis < 3; ++axis) {
      if (edges[axis] > similar * shortest) continue;
      cells[axis] = (cells[axis] + 1) / 2;
      edges[axis] *= 2;
    }
    return cells;
  }

  // The last level has no nodes.
  template <class Network>
  void coarsen(const Network& network, std::array<double, 3>& cell_edges) {
    Coarsening<Network> step{network, levels_.back()};
    Level& coarse = step.coarse;
    coarse.cells = halve(step.fine.cells, cell_edges);
    const int cells = coarse.cells[0] * coarse.cells[1] * coarse.cells[2];
    allocate(cells + 1, step.cell_members);
    allocate(cells + 1, coarse.network.first_node);
    on_.each(cells, Survey<Network>{step});
    allocate(on_.scan(step.cell_members, cells), coarse.members);
    on_.each(cells, Grow<Network>{step});
    coarse.nodes = static_cast<int>(on_.scan(coarse.network.first_node, cells));
    allocate(coarse.nodes + 1, coarse.first_member);
    on_.each(cells, Number<Network>{step});
    allocate(coarse.nodes + 1, coarse.network.first_link);
    on_.each(coarse.nodes, CountLinks<Network>{step});
    allocate(on_.scan(coarse.network.first_link, coarse.nodes), coarse.network.links);
    on_.each(coarse.nodes, Join<Network>{step});
    allocate_nodes(coarse);
    on_.each(coarse.nodes, CollectGround{step.fine, coarse});
    const auto last_doubled =
        std::ranges::find(levels_.rbegin(), levels_.rend(), true, &Level::is_doubled);
    coarse.is_doubled =
        coarse.nodes > few_nodes && coarse.nodes <= last_doubled->nodes / doubling_ratio;
    levels_.push_back(coarse);
  }

  template <class Step>
  void collect() {
    for (std::size_t i = 1; i < levels_.size(); ++i)
      on_.each(levels_[i].nodes, Step{levels_[i - 1], levels_[i]});
  }

  // A cycle, but for its last smoothing.
  template <class Network>
  void descend(std::size_t depth, const Network& network) {
    const Level& fine = levels_[depth];
    const Level& coarse = levels_[depth + 1];
    on_.each(network, fine, fine.guess, FindShortfall{fine});
    on_.each(coarse.nodes, Restrict{fine, coarse});
    if (coarse.nodes > few_nodes || !on_.cycle_at_once(shared_levels_ + depth + 1))
      cycle(depth + 1);
    on_.each(fine.nodes, Correct{fine, coarse});
  }

  void cycle(std::size_t depth) {
    const Level& level = levels_[depth];
    if (level.nodes == 0) return;
    for (int i = 0; i < (level.is_doubled ? 2 : 1); ++i) {
      if (i > 0)
        on_.each(level.network, level, level.result, Smooth{level, level.result, level.guess});
      descend(depth, level.network);
      on_.each(level.network, level, level.guess, Smooth{level, level.guess, level.result});
    }
  }

  void precondition(const search::SetInertia& finish) {
    const Level& finest = levels_[0];
    descend(0, grid_.network);
    on_.sum(grid_.network, finest, finest.guess, Smooth{finest, finest.guess, finest.result},
            finish);
  }

  void bound_error(double* bound) {
    collect<CollectUndrained>();
    for (std::size_t i = levels_.size() - 1; i-- > 0;) {
      on_.sum(levels_[i].nodes, Drain{levels_[i], levels_[i + 1]},
              search::Store{bound, i + 2 < levels_.size()});
      with_network(i, [&]<class Network>(const Network& network) {
        on_.sum(levels_[i + 1].nodes, Route<Network>{network, levels_[i], shared_levels_ + i + 1},
                search::Store{bound, true});
      });
    }
  }

  // Until the fit says that the field is worth a check.
  void iterate(const Field& field, search::SetInertia rule, const auto& report) {
    // More without a check are the sign of a search that follows rounding errors.
    constexpr int most_in_a_row = 30;
    const Level& finest = levels_[0];
    on_.each(voxels_, search::Restart{finest, direction_});
    precondition(rule);
    rule.is_first = false;
    for (int i = 0; i < most_in_a_row && !on_.read(rule.state).wants_check; ++i) {
      on_.each(voxels_, search::Turn{rule.state, finest.result, direction_});
      on_.sum(grid_.network, finest, direction_, search::Probe{direction_, finest.result},
              search::SetLength{rule.state});
      on_.each(voxels_, search::Advance{rule.state, finest, field, direction_});
      precondition(rule);
      report();
    }
  }

  // By Dirichlet's principle, no field dissipates less than the exact one.
  void settle(const Field& field, Solution& found, const auto& report) {
    constexpr int most_futile_checks = 4;
    const int axis = field.axis;
    const SolverOptions& options = medium_.options;
    on_.each(voxels_, search::Begin{grid_, field});
    on_.each(voxels_,
             search::LayGround{grid_, {axis == 0, axis == 1, axis == 2}, levels_[0].ground});
    collect<CollectGround>();
    for (std::size_t i = 0; i < levels_.size(); ++i) {
      with_network(i, [&]<class Network>(const Network& network) {
        on_.each(levels_[i].nodes, SetRelaxation<Network>{network, levels_[i]});
      });
    }
    SearchState now;
    SearchState* state = on_.upload(std::span<const SearchState>(&now, 1));
    const double least = medium_.least_dissipation(axis);
    on_.balance(grid_, field, levels_[0].load, search::Store{&state->dissipation});
    bool is_settled = false;
    double best = INFINITY;
    for (int futile = 0;
         !is_settled && futile < most_futile_checks && now.iterations < options.max_iterations;) {
      iterate(
          field,
          {state, options.tolerance, least, search::trusted_fall(medium_), options.max_iterations},
          report);
      on_.balance(grid_, field, levels_[0].load, search::Store{&state->dissipation});
      bound_error(&state->bound);
      now = on_.read(state);
      if (now.dissipation < least) now.dissipation = now.bound = 0;
      is_settled = now.bound <= options.tolerance * (now.dissipation - now.bound);
      futile = now.bound < best / 2 ? 0 : futile + 1;
      best = std::min(best, now.bound);
    }
    found.k[axis][axis] = now.dissipation * medium_.to_conductivity(axis, axis);
    found.bound[axis] = now.bound * medium_.to_conductivity(axis, axis);
    found.iterations[axis] = now.iterations;
    found.has_converged &= is_settled;
  }

  Processor& on_;
  const Medium& medium_;
  int voxels_;
  VoxelGrid grid_;
  std::vector<Level> levels_;
  const Level* shared_levels_ = nullptr;  // Their copy in the processor's memory.
  float* direction_ = nullptr;
  double* total_ = nullptr;
};

}  // namespace reprise::heat
