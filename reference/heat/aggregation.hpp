// The solver's coarser and coarser networks. A level's nodes lie in a grid of cells, which halves
// from level to level. In each cell, the nodes that strong bonds join become one node. So two
// fibres that pass through one cell stay apart, whatever the contrast.
//
// Each struct with a call operator is a step, which a processor takes for all indices at once.
#pragma once

#include <algorithm>

#include "reference/heat/model.hpp"

namespace reprise::heat {

inline constexpr int no_node = -1;
// A bond is strong for a node if it is this share of the node's strongest.
inline constexpr float strong_share = 0.25F;

// The finest network.
struct VoxelNetwork {
  constexpr bool is_on_face(int voxel, int direction) const {
    return (faces[voxel] >> direction & 1) != 0;
  }
  // Round the box, whatever its edges.
  constexpr int neighbour(int voxel, int direction) const {
    const int axis = direction / 2;
    const int step = is_on_face(voxel, direction) ? -spans[axis] : strides[axis];
    return direction % 2 == 0 ? voxel - step : voxel + step;
  }
  // Calls visit(other node, bond). A bond may be 0.
  template <class Visit>
  constexpr void for_each_bond(int voxel, Visit&& visit) const {
    along<0>(voxel, visit);
    along<1>(voxel, visit);
    along<2>(voxel, visit);
  }
  template <int Axis, class Visit>
  constexpr void along(int voxel, Visit& visit) const {
    if (spans[Axis] == 0) return;
    const int below = neighbour(voxel, 2 * Axis);
    visit(below, upwards[Axis][below]);
    visit(neighbour(voxel, 2 * Axis + 1), upwards[Axis][voxel]);
  }
  static constexpr std::int64_t first_in(std::int64_t cell) { return cell; }

  std::array<int, 3> strides{};
  std::array<int, 3> spans{};       // From the first voxel of a line to its last.
  std::uint8_t* faces = nullptr;    // A bit for each face of the box that the voxel lies on.
  std::array<float*, 3> upwards{};  // Its bond to the next voxel.
};

struct Link {
  int node;
  float bond;
};

// Any other. Its nodes are in the order of their cells.
struct CoarseNetwork {
  // A node has whole groups of links, so that their loads overlap and most loops are as long.
  static constexpr int group = 4;

  template <class Visit>
  constexpr void for_each_bond(int node, Visit&& visit) const {
    for (std::int64_t i = first_link[node], end = first_link[node + 1]; i < end; i += group) {
      for (int j = 0; j < group; ++j) visit(links[i + j].node, links[i + j].bond);
    }
  }
  constexpr std::int64_t first_in(std::int64_t cell) const { return first_node[cell]; }

  std::int64_t* first_node = nullptr;
  std::int64_t* first_link = nullptr;
  Link* links = nullptr;
};

struct Level {
  int nodes = 0;
  std::array<int, 3> cells{};
  bool is_doubled = false;  // See multigrid.hpp. The finest counts as that.
  CoarseNetwork network;    // Not of the finest.
  // The finer level's nodes that make up each of these. A parent comes before its children.
  int* first_member = nullptr;
  int* members = nullptr;

  // The rest is by node.
  int* aggregate = nullptr;     // In the next level. A node with no bonds has none.
  int* parent = nullptr;        // In a tree that spans its aggregate.
  float* ground = nullptr;      // Its bond to the walls that keep their temperatures.
  float* relaxation = nullptr;  // Jacobi's factor, over the sum of its bonds.
  float* load = nullptr;        // The heat that it should give off.
  float* guess = nullptr;
  float* result = nullptr;
};

// What the steps from one level to the next have in common.
template <class Network>
struct Coarsening {
  template <class Visit>
  constexpr void for_each_node(int cell, Visit&& visit) const {
    const std::array<int, 3> at{cell % coarse.cells[0], cell / coarse.cells[0] % coarse.cells[1],
                                cell / coarse.cells[0] / coarse.cells[1]};
    const auto edge = [&](int axis, int upper) {
      const int ratio = fine.cells[axis] > coarse.cells[axis] ? 2 : 1;
      return std::min((at[axis] + upper) * ratio, fine.cells[axis]);
    };
    for (std::int64_t z = edge(2, 0); z < edge(2, 1); ++z) {
      for (std::int64_t y = edge(1, 0); y < edge(1, 1); ++y) {
        const std::int64_t row = (z * fine.cells[1] + y) * fine.cells[0];
        const std::int64_t end = network.first_in(row + edge(0, 1));
        for (std::int64_t node = network.first_in(row + edge(0, 0)); node < end; ++node)
          visit(static_cast<int>(node));
      }
    }
  }
  // Calls visit(other aggregate, bond) for the bonds that leave an aggregate.
  template <class Visit>
  constexpr void for_each_exit(int node, Visit&& visit) const {
    for (int i = coarse.first_member[node]; i < coarse.first_member[node + 1]; ++i) {
      network.for_each_bond(coarse.members[i], [&](int other, float bond) {
        if (bond > 0 && fine.aggregate[other] != node) visit(fine.aggregate[other], bond);
      });
    }
  }
  // Until the aggregates have their numbers, these two arrays are free.
  constexpr float& strongest(int node) const { return fine.relaxation[node]; }
  constexpr int& cell_of(int node) const { return fine.aggregate[node]; }

  Network network;
  Level fine;
  Level coarse;
  std::int64_t* cell_members = nullptr;  // Where each coarse cell's begin.
};

// By coarse cell: counts its nodes that have bonds.
template <class Network>
struct Survey : Coarsening<Network> {
  constexpr void operator()(int cell) const {
    int count = 0;
    this->for_each_node(cell, [&](int node) {
      float most = 0;
      this->network.for_each_bond(node, [&](int, float bond) { most = std::max(most, bond); });
      this->strongest(node) = most;
      this->cell_of(node) = most > 0 ? cell : no_node;
      count += most > 0 ? 1 : 0;
    });
    this->cell_members[cell] = count;
  }
};

// By coarse cell: grows its aggregates along bonds that are strong for both ends, and counts them.
// A node with no such bond follows one neighbour, so it cannot bridge two good conductors.
template <class Network>
struct Grow : Coarsening<Network> {
  // In place of a parent, while a node is in no tree.
  static constexpr int unclaimed = -2;
  static constexpr int following(int leader) { return -3 - leader; }

  constexpr bool is_mutual(int node, int other, float bond) const {
    return bond >= strong_share * std::max(this->strongest(node), this->strongest(other));
  }

  constexpr int first_state(int cell, int node) const {
    bool has_peer = false;
    int leader = no_node;
    // One that the walls hold would pin its leader to them.
    float best = strong_share * std::max(this->strongest(node), this->fine.ground[node]);
    this->network.for_each_bond(node, [&](int other, float bond) {
      if (has_peer || this->cell_of(other) != cell) return;
      has_peer = is_mutual(node, other, bond);
      if (bond < best) return;
      best = bond;
      leader = other;
    });
    return has_peer || leader == no_node ? unclaimed : following(leader);
  }

  constexpr void operator()(int cell) const {
    int* parent = this->fine.parent;
    this->for_each_node(cell, [&](int node) {
      parent[node] = this->cell_of(node) == cell ? first_state(cell, node) : no_node;
    });
    int* queue = this->coarse.members + this->cell_members[cell];
    const std::int64_t all = this->cell_members[cell + 1] - this->cell_members[cell];
    int queued = 0;
    int trees = 0;
    this->for_each_node(cell, [&](int root) {
      if (parent[root] != unclaimed) return;
      ++trees;
      parent[root] = no_node;
      queue[queued++] = root;
      for (int next = queued - 1; next < queued && queued < all; ++next) {
        const int node = queue[next];
        this->network.for_each_bond(node, [&](int other, float bond) {
          if (this->cell_of(other) != cell) return;
          if (parent[other] == following(node) ||
              (parent[other] == unclaimed && is_mutual(node, other, bond))) {
            parent[other] = node;
            queue[queued++] = other;
          }
        });
      }
    });
    this->coarse.network.first_node[cell] = trees;
  }
};

// By coarse cell: gives its trees their numbers.
template <class Network>
struct Number : Coarsening<Network> {
  constexpr void operator()(int cell) const {
    const Level& next = this->coarse;
    auto node = static_cast<int>(next.network.first_node[cell]) - 1;
    const auto end = static_cast<int>(this->cell_members[cell + 1]);
    for (auto i = static_cast<int>(this->cell_members[cell]); i < end; ++i) {
      if (this->fine.parent[next.members[i]] == no_node) next.first_member[++node] = i;
      this->fine.aggregate[next.members[i]] = node;
      if (i == end - 1 && node == next.nodes - 1) next.first_member[next.nodes] = end;
    }
  }
};

// By coarse node: counts its neighbours, or too many if they are more than it can remember.
template <class Network>
struct CountLinks : Coarsening<Network> {
  constexpr void operator()(int node) const {
    constexpr int remembered = 32;
    constexpr int group = CoarseNetwork::group;
    std::array<int, remembered> seen{};
    int count = 0;
    this->for_each_exit(node, [&](int other, float) {
      for (int i = (count < remembered ? count : remembered) - 1; i >= 0; --i) {
        if (seen[i] == other) return;
      }
      if (count < remembered) seen[count] = other;
      ++count;
    });
    this->coarse.network.first_link[node] = (count + group - 1) / group * group;
  }
};

// By coarse node: adds up its bonds to each neighbour. Links that are left over have no bond.
template <class Network>
struct Join : Coarsening<Network> {
  constexpr void operator()(int node) const {
    const CoarseNetwork& made = this->coarse.network;
    Link* const first = made.links + made.first_link[node];
    Link* end = first;
    this->for_each_exit(node, [&](int other, float bond) {
      Link* link = first;
      while (link < end && link->node != other) ++link;
      if (link == end) *end++ = {other, 0};
      link->bond += bond;
    });
    while (end < made.links + made.first_link[node + 1]) *end++ = {node, 0};
  }
};

}  // namespace reprise::heat
