#include "reference/heat/serial.hpp"

namespace reprise::reference::plain {

void walk(const heat::Rules& rules, std::span<const std::uint8_t> labels, std::int64_t walker,
          std::int64_t first, std::int64_t count, heat::Position& position, std::int64_t& carried) {
  const heat::Box& box = rules.box;
  for (std::int64_t step = first; step < first + count; ++step) {
    // One of the 2d neighbours, and a uniform u that is scaled by 2^32, as the thresholds are.
    const Draw draw = rules.stream.draw(static_cast<std::uint32_t>(walker),
                                        static_cast<std::uint32_t>(step / 4), 0, 0);
    const std::uint64_t product = std::uint64_t{draw[step % 4]} * 2 * box.dimensions;
    const auto direction = static_cast<int>(product >> 32);
    const auto u = static_cast<std::uint32_t>(product);
    const int axis = direction / 2;
    heat::Position next = position;
    next[axis] += direction % 2 == 0 ? -1 : 1;

    const int i = labels[voxel_of(box, position)];
    if (box.edges[axis] == heat::Edge::walls && (next[axis] < 0 || next[axis] == box.sides[axis])) {
      // T = T_wall if u < k_wall / (A C_i); at a flux q, T += q h / (A C_i).
      const heat::WallRule& wall = rules.walls[i * 6 + direction];
      if (u < wall.threshold) carried = wall.adds ? carried + wall.value : wall.value;
    } else {
      // i -> j if u < k_ij / (A C_i), with k_ij = 2 k_i k_j / (k_i + k_j).
      const int j = labels[voxel_of(box, next)];
      if (u < rules.thresholds[i * rules.labels + j]) position = next;
    }
  }
}

}  // namespace reprise::reference::plain
