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

#include "reference/heat/gradients.hpp"
#include "reference/heat/multigrid.hpp"

namespace reprise::heat {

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
    constexpr double rounding = 1e-12;  // Of the sum.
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
      now.bound += rounding * now.dissipation;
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
