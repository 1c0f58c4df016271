#include "reference/xray/bvh.hpp"

#include <span>
#include <tuple>

namespace reprise::xray {
namespace {

constexpr int bins = 16;
constexpr double padding_share = 0x1p-18;

struct Item {
  Box box;
  Face face;
};

double half_area(const Box& box) {
  const Vec size = box.high - box.low;
  return size[0] * size[1] + size[1] * size[2] + size[2] * size[0];
}

// Reorders the items, and returns how many go to the first child: 0 if all centres are equal.
std::size_t split_by_area(std::span<Item> items) {
  Box centres;
  for (const Item& item : items) centres.add(item.box.centre());
  const auto bin_of = [&](const Item& item, int axis) {
    const double share =
        (item.box.centre()[axis] - centres.low[axis]) / (centres.high[axis] - centres.low[axis]);
    return std::min(bins - 1, static_cast<int>(share * bins));
  };

  std::tuple<double, int, int> best{infinity, 0,
                                    0};  // Cost, axis, and the second child's first bin.
  for (int axis = 0; axis < 3; ++axis) {
    if (centres.high[axis] == centres.low[axis]) continue;
    std::array<Box, bins> boxes;
    std::array<double, bins> counts{};
    for (const Item& item : items) {
      const int bin = bin_of(item, axis);
      boxes[bin].add(item.box);
      ++counts[bin];
    }
    std::array<double, bins> costs{};
    Box before;
    Box after;
    double count_before = 0;
    double count_after = 0;
    for (int cut = 1; cut < bins; ++cut) {
      before.add(boxes[cut - 1]);
      after.add(boxes[bins - cut]);
      costs[cut] += half_area(before) * (count_before += counts[cut - 1]);
      costs[bins - cut] += half_area(after) * (count_after += counts[bins - cut]);
    }
    for (int cut = 1; cut < bins; ++cut) best = std::min(best, {costs[cut], axis, cut});
  }
  if (std::get<0>(best) == infinity) return 0;
  const auto is_first = [&](const Item& item) {
    return bin_of(item, std::get<1>(best)) < std::get<2>(best);
  };
  return std::partition(items.begin(), items.end(), is_first) - items.begin();
}

struct Builder {
  void build(std::size_t index, std::span<Item> items, int depth) {
    Box box;
    for (const Item& item : items) box.add(item.box);
    Node node{};
    for (int a = 0; a < 3; ++a) {
      node.low[a] = static_cast<float>(box.low[a] - padding);
      node.high[a] = static_cast<float>(box.high[a] + padding);
    }
    const bool is_leaf = std::ssize(items) <= leaf_faces;
    node.first = static_cast<std::int32_t>(is_leaf ? bvh.faces.size() : bvh.nodes.size());
    node.faces = is_leaf ? static_cast<std::int32_t>(items.size()) : 0;
    bvh.nodes[index] = node;
    if (is_leaf) {
      for (const Item& item : items) bvh.faces.push_back(item.face);
      return;
    }
    // Halving from here on bounds the depth, however the faces lie.
    std::size_t split = depth < max_bvh_depth / 2 - 1 ? split_by_area(items) : 0;
    if (split == 0) split = items.size() / 2;
    bvh.nodes.resize(bvh.nodes.size() + 2);
    build(node.first, items.first(split), depth + 1);
    build(node.first + 1, items.subspan(split), depth + 1);
  }

  Bvh& bvh;
  std::int64_t leaf_faces;
  double padding;
};

}  // namespace

Bvh build_bvh(const Scene& scene, std::int64_t leaf_faces) {
  Bvh bvh{std::vector<Node>(scene.parts.size())};
  for (std::size_t root = 0; const Part& part : scene.parts) {
    std::vector<Item> items;
    for (const Face& face : std::span(scene.mesh.faces).subspan(part.first_face, part.faces)) {
      items.push_back({.face = face});
      for (const Vec& corner : scene.mesh.corners(face)) items.back().box.add(corner);
    }
    const double reach = length(part.box.centre()) + part.box.diameter();
    Builder{bvh, leaf_faces, padding_share * reach}.build(root++, items, 0);
  }
  return bvh;
}

}  // namespace reprise::xray
