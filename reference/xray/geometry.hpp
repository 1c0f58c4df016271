// Points, boxes and rigid motions.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

namespace reprise::xray {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

struct Vec {
  constexpr double& operator[](int axis) { return at[axis]; }
  constexpr double operator[](int axis) const { return at[axis]; }

  double at[3] = {};
};

constexpr Vec operator+(Vec a, Vec b) {
  return {a[0] + b[0], a[1] + b[1], a[2] + b[2]};
}
constexpr Vec operator-(Vec a, Vec b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}
constexpr Vec operator*(double factor, Vec a) {
  return {factor * a[0], factor * a[1], factor * a[2]};
}
constexpr double dot(Vec a, Vec b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}
constexpr Vec cross(Vec a, Vec b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}
inline double length(Vec a) {
  return std::sqrt(dot(a, a));
}
inline Vec unit(Vec a) {
  return 1 / length(a) * a;
}

struct Box {
  void add(Vec point) { add(Box{point, point}); }
  void add(const Box& other) {
    for (int a = 0; a < 3; ++a) {
      low[a] = std::min(low[a], other.low[a]);
      high[a] = std::max(high[a], other.high[a]);
    }
  }

  // `index` is from 0 to 7.
  Vec corner(int index) const {
    return {(index & 1 ? high : low)[0], (index & 2 ? high : low)[1], (index & 4 ? high : low)[2]};
  }
  Vec centre() const { return 0.5 * (low + high); }
  double diameter() const { return length(high - low); }

  Vec low{infinity, infinity, infinity};
  Vec high{-infinity, -infinity, -infinity};
};

// Where a mesh's own axes and origin lie in the scanner.
struct Pose {
  constexpr Vec turn(Vec own) const { return own[0] * x + own[1] * y + own[2] * z; }
  constexpr Vec place(Vec own) const { return turn(own) + shift; }
  constexpr Vec own_direction(Vec world) const {
    return {dot(x, world), dot(y, world), dot(z, world)};
  }
  constexpr Vec own_point(Vec world) const { return own_direction(world - shift); }

  Vec x{1, 0, 0};
  Vec y{0, 1, 0};
  Vec z{0, 0, 1};
  Vec shift;
};

// The points origin + t direction, for t from `start` to `end`. The direction has length 1.
struct Ray {
  constexpr Vec at(double t) const { return origin + t * direction; }
  constexpr Ray seen_from(const Pose& pose) const {
    return {pose.own_point(origin), pose.own_direction(direction), start, end};
  }

  Vec origin;
  Vec direction;
  double start = -infinity;
  double end = infinity;
};

}  // namespace reprise::xray
