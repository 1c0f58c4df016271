// The pixels that a face covers, with no vertex projected. A column's plane cuts two of its edges,
// and a ray crosses it if its line passes above one cut and not the other. A vertex is on one side
// of the plane in all its faces, and both faces of an edge work out its cut from the same numbers
// in the same way. So whatever the rounding, a line enters a closed surface as often as it leaves.
#pragma once

#include "gpu/xray/fan.cuh"

namespace reprise::gpu::xray_kernels {

// Where a pixel's line crosses a face.
struct Hit {
  int row;
  int sign;       // 1 if it leaves.
  Vec ray;        // In the fan's axes.
  double length;  // Of `ray`.
  double depth;   // In rays.
  Vec weights;    // Of the corners.
};

// A NaN becomes `least`.
__device__ inline double clamped(double x, double least, double most) {
  return fmin(fmax(x, least), most);
}

class Slices {
 public:
  __device__ Slices(const Batch& batch, Fans fans, int layer, const std::array<Vec, 3>& vertices)
      : fan(fans.fans[layer]),
        columns_(fans.columns + int64_t{layer / batch.parts} * batch.cols),
        corners_{fan.place(vertices[0]), fan.place(vertices[1]), fan.place(vertices[2])},
        rows_(batch.rows),
        cols_(batch.cols),
        is_parallel_(fan.is_parallel) {}

  // The first column that may cut the face, and the one after the last.
  __device__ int2 columns() const {
    if (!fan.is_ordered) return {0, cols_};
    const int at_first = sides(columns_[0]);
    const int at_last = sides(columns_[cols_ - 1]);
    if (at_first == at_last) return {0, is_cut(at_first) ? cols_ : 0};
    return {is_cut(at_first) ? 0 : first_column([&](int here) { return here != at_first; }),
            is_cut(at_last) ? cols_ : first_column([&](int here) { return here == at_last; })};
  }

  // About how many rows it covers, near that column.
  __device__ double height(int col) const {
    const std::array<Point, 3> points = seen_from(columns_[col]);
    double least = rows_;
    double most = 0;
#pragma unroll
    for (const Point& point : points) {
      if (is_behind(point) != is_behind(points[0])) return rows_;
      const double row = row_of(point);
      least = fmin(least, row);
      most = fmax(most, row);
    }
    return most - least;
  }

  // Its loop starts at a multiple of `Stride` rows, so that neighbouring lanes are often in one
  // row.
  template <int Stride, class Visit>
  __device__ void for_each_hit(int col, Visit visit) const {
    const double2 column = columns_[col];
    const int right = sides(column);
    if (!is_cut(right)) return;
    // Bit k is for the edge from corner k to the next.
    const int next_right = right >> 1 | (right & 1) << 2;
    const int rightwards = (next_right & ~right) >> 1;
    const int leftwards = (right & ~next_right) >> 1;
    const std::array<Point, 3> points = seen_from(column);
    const Point one = cut(points, rightwards, (rightwards + 1) % 3);
    const Point other = cut(points, (leftwards + 1) % 3, leftwards);
    const int one_row = __double2int_ru(row_of(one));
    const int other_row = __double2int_ru(row_of(other));

    // A slice that passes the source covers the rows outside its ends: past the last, they wrap.
    const bool wraps = is_behind(one) != is_behind(other);
    const int first = wraps ? max(one_row, other_row) : min(one_row, other_row);
    const int end = wraps ? min(one_row, other_row) + rows_ : max(one_row, other_row);
    const double first_y = fan.first_y;
    const double up_square = fan.up_square;
    const double skew = __dmul_rn(fan.skew, column.x);
    const int sign = is_behind(one) ? -fan.handedness : fan.handedness;
#pragma unroll 1
    for (int i = first / Stride * Stride; i < end; ++i) {
      if (i < first) continue;
      const int row = i < rows_ ? i : i - rows_;
      const double y = first_y + row;
      const double over_one = fma(y, divisor(one), -one.y);
      const double over_other = fma(y, divisor(other), -other.y);
      const double share = clamped(over_one * reciprocal(over_one - over_other), 0, 1);
      const double square = fma(y, fma(y, up_square, skew), square_of(column));
      visit(Hit{row, row >= one_row ? sign : -sign,
                is_parallel_ ? Vec{0, 0, 1} : Vec{column.x, y, column.y},
                is_parallel_ ? 1 : __dmul_rn(square, rsqrt(square)),
                fma(share, other.depth - one.depth, one.depth),
                one.weights + share * (other.weights - one.weights)});
    }
  }

  const Fan& fan;

 private:
  // As one column sees it.
  struct Point {
    double side;
    double y;
    double depth;
    Vec weights;
  };

  __device__ static bool is_cut(int sides) { return sides != 0 && sides != 7; }
  __device__ static double square_of(double2 column) {
    return fma(column.x, column.x, __dmul_rn(column.y, column.y));
  }

  __device__ double side(Vec corner, double2 column) const {
    return fma(corner[0], column.y, -__dmul_rn(is_parallel_ ? 1 : corner[2], column.x));
  }

  // Bit k tells whether corner k is right of the column.
  __device__ int sides(double2 column) const {
    int bits = 0;
#pragma unroll
    for (int k = 0; k < 3; ++k) bits |= (side(corners_[k], column) > 0 ? 1 : 0) << k;
    return bits;
  }

  // The test of its sides fails at the first column, and holds at the last.
  template <class Test>
  __device__ int first_column(Test test) const {
    int fails = 0;
    int holds = cols_ - 1;
    while (holds - fails > 1) {
      const int middle = (fails + holds) / 2;
      const bool does_hold = test(sides(columns_[middle]));
      fails = does_hold ? fails : middle;
      holds = does_hold ? middle : holds;
    }
    return holds;
  }

  __device__ std::array<Point, 3> seen_from(double2 column) const {
    const double scale = reciprocal(square_of(column));
    const auto point = [&](Vec corner, Vec weights) {
      const double along = fma(corner[0], column.x, __dmul_rn(corner[2], column.y));
      return Point{side(corner, column), corner[1],
                   is_parallel_ ? corner[2] : __dmul_rn(along, scale), weights};
    };
    return {point(corners_[0], {1, 0, 0}), point(corners_[1], {0, 1, 0}),
            point(corners_[2], {0, 0, 1})};
  }

  __device__ static Point cut(const std::array<Point, 3>& points, int left, int right) {
    // By value, as an index would put the points in local memory.
    const auto pick = [first = points[0], second = points[1], third = points[2]](int k) {
      Point point = first;
      if (k == 1) point = second;
      if (k == 2) point = third;
      return point;
    };
    const Point from = pick(left);
    const Point to = pick(right);
    const double share = __dmul_rn(from.side, reciprocal(from.side - to.side));
    return {0, fma(share, to.y - from.y, from.y), fma(share, to.depth - from.depth, from.depth),
            from.weights + share * (to.weights - from.weights)};
  }

  // What the perspective divides y by. It is never 0.
  __device__ double divisor(const Point& point) const {
    constexpr double least = 1e-100;
    return is_parallel_ ? 1 : fabs(point.depth) < least ? least : point.depth;
  }
  __device__ bool is_behind(const Point& point) const { return divisor(point) < 0; }
  __device__ double row_of(const Point& point) const {
    return clamped(fma(point.y, reciprocal(divisor(point)), -fan.first_y), 0, rows_);
  }

  const double2* columns_;
  std::array<Vec, 3> corners_;
  int rows_;
  int cols_;
  bool is_parallel_;
};

}  // namespace reprise::gpu::xray_kernels
