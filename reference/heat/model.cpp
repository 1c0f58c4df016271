#include "reference/heat/model.hpp"

#include <stdexcept>

namespace reprise::heat {
namespace {

double in_series(double first, double second) {
  return first > 0 && second > 0 ? 1 / (1 / first + 1 / second) : 0;
}

}  // namespace

// Half a voxel conducts twice as well as a whole one.
double Conduction::bond(int from, int to) const {
  return in_series(2 * materials[from].conductivity, 2 * materials[to].conductivity);
}

double Conduction::wall_bond(int label, int direction) const {
  const Face& face = faces[direction];
  const double half = 2 * materials[label].conductivity;
  if (box.edges[direction / 2] != Edge::walls) return 0;
  if (face.kind == Face::Kind::convective) return in_series(half, face.transfer * voxel);
  return face.kind == Face::Kind::fixed ? half : 0;
}

double Conduction::least_rate() const {
  double rate = 0;
  for (int from = 0; from < std::ssize(materials); ++from) {
    const double capacity = materials[from].capacity;
    if (capacity == 0) continue;
    for (int to = 0; to < std::ssize(materials); ++to)
      rate = std::max(rate, bond(from, to) / capacity);
    for (int direction = 0; direction < 2 * box.dimensions; ++direction)
      rate = std::max(rate, wall_bond(from, direction) / capacity);
  }
  return rate;
}

std::int64_t Scale::carried(double temperature) const {
  return std::llround((temperature - origin) / unit);
}

Rules::Rules(const Conduction& conduction, double rate, const Scale& scale, std::uint64_t seed)
    : box(conduction.box),
      labels(static_cast<int>(conduction.materials.size())),
      thresholds(labels * labels),
      walls(labels * 6),
      ceilings(labels),
      stream(seed) {
  if (labels > max_labels) throw std::invalid_argument("too many labels");
  if (!(rate > 0 && rate >= conduction.least_rate()))
    throw std::invalid_argument("the rate must be positive, and cover every bond");
  for (int from = 0; from < labels; ++from) {
    const double certain = rate * conduction.materials[from].capacity;
    if (certain == 0) continue;
    const auto threshold = [&](double bond) {
      const std::uint32_t found = lattice::threshold_of(bond / certain);
      ceilings[from] = std::max(ceilings[from], found);
      return found;
    };
    for (int to = 0; to < labels; ++to)
      thresholds[from * labels + to] = threshold(conduction.bond(from, to));
    for (int direction = 0; direction < 2 * box.dimensions; ++direction) {
      const Face& face = conduction.faces[direction];
      walls[from * 6 + direction] =
          face.kind == Face::Kind::flux
              ? WallRule{threshold(certain), true,
                         std::llround(face.flux * conduction.voxel / certain / scale.unit)}
              : WallRule{threshold(conduction.wall_bond(from, direction)), false,
                         face.kind == Face::Kind::insulated ? 0 : scale.carried(face.temperature)};
    }
  }
}

}  // namespace reprise::heat
