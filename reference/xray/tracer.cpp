#include "reference/xray/tracer.hpp"

namespace reprise::xray {
namespace {

// Woop, Benthin and Wald's shear (JCGT 2013), after which the ray is the z axis and z is t.
class RayFrame {
 public:
  explicit RayFrame(const Ray& ray) : origin_(ray.origin) {
    const Vec d = ray.direction;
    for (const int a : {0, 1}) z_ = std::abs(d[a]) > std::abs(d[z_]) ? a : z_;
    x_ = (z_ + (d[z_] > 0 ? 1 : 2)) % 3;
    y_ = 3 - x_ - z_;
    shear_ = 1 / d[z_] * Vec{-d[x_], -d[y_], 1};
  }

  // The explicit fma gives a vertex the same bits in each of its faces.
  Vec operator()(const Vec& point) const {
    const double z = point[z_] - origin_[z_];
    return {std::fma(shear_[0], z, point[x_] - origin_[x_]),
            std::fma(shear_[1], z, point[y_] - origin_[y_]), shear_[2] * z};
  }

 private:
  Vec origin_;
  Vec shear_;
  int x_ = 0;
  int y_ = 1;
  int z_ = 2;
};

// Kahan's determinant, whose sign is exact.
double edge_function(Vec a, Vec b) {
  const double product = a[1] * b[0];
  return std::fma(a[0], b[1], -product) + std::fma(-a[1], b[0], product);
}

// A tie is settled as for a ray at (e, e^2), with e vanishingly small.
bool passes_left(double edge, Vec a, Vec b) {
  if (edge != 0) return edge > 0;
  return a[1] != b[1] ? a[1] > b[1] : b[0] > a[0];
}

std::optional<Crossing> cross_triangle(Vec a, Vec b, Vec c) {
  const Vec edges{edge_function(b, c), edge_function(c, a), edge_function(a, b)};
  const bool left = passes_left(edges[0], b, c);
  if (passes_left(edges[1], c, a) != left || passes_left(edges[2], a, b) != left) return {};
  const double area = edges[0] + edges[1] + edges[2];
  if (area == 0) return {};
  const Vec weights = 1 / area * edges;
  return Crossing{.t = dot(weights, {a[2], b[2], c[2]}),
                  .sign = left ? 1 : -1,
                  .weights = {weights[0], weights[1], weights[2]}};
}

// A huge slope stands in for an infinite one, which would make NaN of a zero.
Vec inverse_of(Vec direction) {
  for (double& part : direction.at) part = 1 / (std::abs(part) < 1e-100 ? 1e-100 : part);
  return direction;
}

template <class Corner>
std::pair<double, double> within_box(const Corner& low, const Corner& high, Vec origin, Vec inverse,
                                     double start, double end) {
  for (int a = 0; a < 3; ++a) {
    const double one = (low[a] - origin[a]) * inverse[a];
    const double other = (high[a] - origin[a]) * inverse[a];
    start = std::max(start, std::min(one, other));
    end = std::min(end, std::max(one, other));
  }
  return {start, end};
}

}  // namespace

void Tracer::cross(int part, const Ray& ray, const double& end,
                   const std::function<void(const Crossing&)>& visit) const {
  const Vec inverse = inverse_of(ray.direction);
  const auto entry = [&](std::int32_t index) {
    const Node& node = bvh_.nodes[index];
    const auto [in, out] = within_box(node.low, node.high, ray.origin, inverse, ray.start, end);
    return in <= out ? in : infinity;
  };
  if (entry(part) == infinity) return;

  const RayFrame frame(ray);
  std::array<std::int32_t, max_bvh_depth> pending;
  pending[0] = part;
  for (int count = 1; count > 0;) {
    const Node& node = bvh_.nodes[pending[--count]];
    if (node.faces == 0) {
      const std::array entries{entry(node.first), entry(node.first + 1)};
      const int nearer = entries[1] < entries[0] ? 1 : 0;
      for (const int child : {1 - nearer, nearer}) {
        if (entries[child] < infinity) pending[count++] = node.first + child;
      }
    }
    for (std::int32_t face = node.first; face < node.first + node.faces; ++face) {
      const auto [a, b, c] = bvh_.faces[face];
      auto crossing = cross_triangle(frame(vertices_[a]), frame(vertices_[b]), frame(vertices_[c]));
      if (!crossing || crossing->t < ray.start || crossing->t > end) continue;
      crossing->face = face;
      visit(*crossing);
    }
  }
}

// The whole line is searched, so that a ray may start or end inside.
double Tracer::chord(int part, const Ray& ray) const {
  struct {
    double length = 0;
    int winding = 0;
  } sum;
  cross(part, {ray.origin, ray.direction}, infinity, [&sum, &ray](const Crossing& crossing) {
    sum.length += crossing.sign * std::clamp(crossing.t, ray.start, ray.end);
    sum.winding += crossing.sign;
  });
  return sum.winding == 0 ? sum.length : std::nan("");
}

int Tracer::winding_at(int part, Vec point) const {
  int winding = 0;
  cross(part, {point, {1, 0, 0}, 0}, infinity,
        [&](const Crossing& crossing) { winding += crossing.sign; });
  return winding;
}

Vec Tracer::normal(const Crossing& crossing) const {
  const auto [a, b, c] = face(crossing);
  return unit(xray::cross(vertices_[b] - vertices_[a], vertices_[c] - vertices_[a]));
}

// From each wall of a voxel to the next.
double integrate_volume(const Volume& volume, const float* voxels, const Ray& ray) {
  if (volume.voxels() == 0) return 0;
  const auto [nx, ny, nz] = volume.sides;
  const Vec origin = 1 / volume.voxel * (ray.origin - volume.corner);
  const Vec inverse = volume.voxel * inverse_of(ray.direction);
  auto [t, end] =
      within_box(Vec{}, Vec{1.0 * nx, 1.0 * ny, 1.0 * nz}, origin, inverse, ray.start, ray.end);
  if (t >= end) return 0;

  std::array<int, 3> cell{};
  Vec next;
  const auto aim = [&](int a) { next[a] = (cell[a] + (inverse[a] > 0) - origin[a]) * inverse[a]; };
  for (int a = 0; a < 3; ++a) {
    cell[a] = static_cast<int>(std::clamp(origin[a] + t / inverse[a], 0.0, volume.sides[a] - 1.0));
    aim(a);
  }
  double sum = 0;
  while (t < end) {
    const auto a = static_cast<int>(std::ranges::min_element(next.at) - next.at);
    const double exit = std::min(next[a], end);
    sum += voxels[(std::int64_t{cell[2]} * ny + cell[1]) * nx + cell[0]] * (exit - t);
    t = exit;
    cell[a] += inverse[a] > 0 ? 1 : -1;
    if (cell[a] < 0 || cell[a] >= volume.sides[a]) break;
    aim(a);
  }
  return sum;
}

}  // namespace reprise::xray
