// The steps that work on the levels of aggregation.hpp: those of a cycle, and those that bound
// the error. A step that takes `outflow` is given the heat that some field drives out of the node.
#pragma once

#include "reference/heat/aggregation.hpp"

namespace reprise::heat {

inline constexpr float jacobi_factor = 0.9F;
// A level is cycled twice, as in a W-cycle, if it has this many times fewer nodes than the last
// that is, and more than a few. Its corrections are then enlarged, as those that are constant on
// each aggregate are too stiff. Any factor under 2 keeps the cycle positive definite.
inline constexpr int doubling_ratio = 3;
inline constexpr int few_nodes = 2048;
inline constexpr float overcorrection = 1.8F;

constexpr float sum_over_members(const Level& coarse, int node, const float* values) {
  float sum = 0;
  for (int i = coarse.first_member[node]; i < coarse.first_member[node + 1]; ++i)
    sum += values[coarse.members[i]];
  return sum;
}

// By coarse node.
struct CollectGround {
  constexpr void operator()(int node) const {
    coarse.ground[node] = sum_over_members(coarse, node, fine.ground);
  }
  Level fine;
  Level coarse;
};

template <class Network>
struct SetRelaxation {
  constexpr void operator()(int node) const {
    float bonds = level.ground[node];
    network.for_each_bond(node, [&](int, float bond) { bonds += bond; });
    level.relaxation[node] = bonds > 0 ? jacobi_factor / bonds : 0;
  }
  Network network;
  Level level;
};

// The cycle's four steps, in order. It begins with guess = relaxation * load.
struct FindShortfall {
  constexpr void operator()(int node, float outflow) const {
    level.result[node] = level.load[node] - outflow;
  }
  Level level;
};

struct Restrict {
  constexpr void operator()(int node) const {
    const float load = sum_over_members(coarse, node, fine.result);
    coarse.load[node] = load;
    coarse.guess[node] = coarse.relaxation[node] * load;
  }
  Level fine;
  Level coarse;
};

struct Correct {
  constexpr void operator()(int node) const {
    const int aggregate = fine.aggregate[node];
    const float factor = fine.is_doubled ? overcorrection : 1;
    if (aggregate != no_node) fine.guess[node] += factor * coarse.result[aggregate];
  }
  Level fine;
  Level coarse;
};

// Returns the node's share of load . to.
struct Smooth {
  constexpr double operator()(int node, float outflow) const {
    const float load = level.load[node];
    const float smoothed = from[node] + level.relaxation[node] * (load - outflow);
    to[node] = smoothed;
    return double{load} * smoothed;
  }
  Level level;
  const float* from;
  float* to;
};

// A field's dissipation is too high by that of the flow which would carry its loads away. By
// Thomson's principle, any other flow that does so dissipates more. These steps make one, from the
// coarsest level down, and return its dissipation. A node's `result` becomes the drop to its
// parent, which all the bonds between the two share.

// A node that is a whole cluster, or is bound mostly to the walls, sends its load there. So a good
// conductor's load never has to cross a poor one.
constexpr float undrained_load(const Level& level, int node) {
  constexpr float mostly = 0.75;
  return level.ground[node] * level.relaxation[node] > mostly * jacobi_factor ? 0
                                                                              : level.load[node];
}

// By coarse node.
struct CollectUndrained {
  constexpr void operator()(int node) const {
    float sum = 0;
    for (int i = coarse.first_member[node]; i < coarse.first_member[node + 1]; ++i)
      sum += undrained_load(fine, coarse.members[i]);
    coarse.load[node] = sum;
  }
  Level fine;
  Level coarse;
};

// By node. Its `guess` becomes the drop to the walls.
struct Drain {
  constexpr double operator()(int node) const {
    const int aggregate = fine.aggregate[node];
    const float inherited = aggregate == no_node ? 0 : coarse.guess[aggregate];
    const float drained = fine.load[node] - undrained_load(fine, node);
    const float own = drained == 0 ? 0 : drained / fine.ground[node];
    fine.guess[node] = inherited + own;
    fine.result[node] = 0;
    return drained * (2.0 * inherited + own);
  }
  Level fine;
  Level coarse;
};

// By coarse node. What its members cannot send out of it goes along its tree.
template <class Network>
struct Route {
  // Between two of the coarse nodes.
  constexpr float drop_between(int from, int to) const {
    const Level* level = coarser;
    for (; level->aggregate[from] != level->aggregate[to]; ++level) {
      from = level->aggregate[from];
      to = level->aggregate[to];
    }
    if (level->parent[from] == to) return level->result[from];
    return level->parent[to] == from ? -level->result[to] : 0;
  }

  constexpr double operator()(int node) const {
    double dissipation = 0;
    for (int i = coarser->first_member[node + 1] - 1; i > coarser->first_member[node]; --i) {
      const int member = coarser->members[i];
      const int parent = fine.parent[member];
      float flow = undrained_load(fine, member) + fine.result[member] -
                   fine.ground[member] * coarser->guess[node];
      float to_parent = 0;
      network.for_each_bond(member, [&](int other, float bond) {
        if (other == parent) to_parent += bond;
        if (bond > 0 && fine.aggregate[other] != node)
          flow -= bond * drop_between(node, fine.aggregate[other]);
      });
      fine.result[parent] += flow;
      fine.result[member] = flow / to_parent;
      dissipation += double{flow} * fine.result[member];
    }
    return dissipation;
  }

  Network network;
  Level fine;
  const Level* coarser;  // The next level, and all after it.
};

}  // namespace reprise::heat
