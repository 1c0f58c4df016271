// The pixels that a face covers. In each row they lie between two of its edges, from the first
// pixel at or past one to the last before the other. Both faces of an edge work out its crossings
// from the same numbers in the same way. So whatever the rounding, a closed surface covers each
// pixel as often from the front as from the back.
#pragma once

#include "gpu/support/warp.cuh"
#include "gpu/xray/camera.cuh"

namespace reprise::gpu::xray_kernels {

// Of a number under 2^31, with no conversion: those are slow.
__device__ inline int ceiling(double x) {
  return __double2loint(__dadd_ru(x, 0x1.8p52));
}

struct Span {
  // How far a pixel is from the long edge to the short one, from 0 to 1.
  __device__ float across(float pixels_past_first) const {
    return __saturatef(fmaf(pixels_past_first, across_step, first_across));
  }

  int row;
  int first;
  int end;
  int sign;       // 1 if rays leave through the face.
  bool is_upper;  // Whether the short edge is the one from the middle corner to the top one.
  float up_long;  // How far up each edge the row is, from 0 to 1.
  float up_short;
  float first_across;
  float across_step;
};

class Outline {
 public:
  __device__ Outline(const Camera& camera, const std::array<Vec, 3>& vertices)
      : corners{camera.corner_of(vertices[0], 0), camera.corner_of(vertices[1], 1),
                camera.corner_of(vertices[2], 2)},
        left_(camera.window.left),
        right_end_(camera.window.right + 1),
        sign_(camera.handedness) {
    sort(corners[0], corners[1]);
    sort(corners[1], corners[2]);
    sort(corners[0], corners[1]);
    first_row = max(ceiling(corners[0].y), camera.window.bottom);
    end_row = min(ceiling(corners[2].y), camera.window.top + 1);
  }

  __device__ double least_x() const { return fmin(corners[0].x, fmin(corners[1].x, corners[2].x)); }
  __device__ double most_x() const { return fmax(corners[0].x, fmax(corners[1].x, corners[2].x)); }
  __device__ int column_from(double x) const { return min(max(ceiling(x), left_), right_end_); }

  // The whole warp calls it. Without the vote, lanes that part in a loop of atomics stay apart.
  template <class Visit>
  __device__ void for_each_span(int row, int end, int row_step, Visit visit) const {
    const auto& [bottom, middle, top] = corners;
    const double per_long = reciprocal(top.y - bottom.y);
    const double per_lower = reciprocal(middle.y - bottom.y);
    const double per_upper = reciprocal(top.y - middle.y);
#pragma unroll 1
    for (double y = row; __any_sync(all_lanes, row < end); row += row_step, y += row_step) {
      const bool is_upper = y >= middle.y;
      const double up_long = __dmul_rn(y - bottom.y, per_long);
      const double up_short =
          is_upper ? __dmul_rn(y - middle.y, per_upper) : __dmul_rn(y - bottom.y, per_lower);
      const double on_long = fma(up_long, top.x - bottom.x, bottom.x);
      const double on_short = is_upper ? fma(up_short, top.x - middle.x, middle.x)
                                       : fma(up_short, middle.x - bottom.x, bottom.x);
      const int one = column_from(on_long);
      const int other = column_from(on_short);
      if (row >= end || one == other) continue;
      const int first = min(one, other);
      const float step = reciprocal(static_cast<float>(on_short - on_long));
      visit(Span{row, first, max(one, other), other > one ? sign_ : -sign_, is_upper,
                 static_cast<float>(up_long), static_cast<float>(up_short),
                 static_cast<float>(first - on_long) * step, step});
    }
  }

  // q on the long edge, and how much more it is on the short one.
  __device__ float2 q_of(const Span& span) const {
    const auto& [bottom, middle, top] = corners;
    const float on_long = fmaf(span.up_long, top.q - bottom.q, bottom.q);
    const float on_short = span.is_upper ? fmaf(span.up_short, top.q - middle.q, middle.q)
                                         : fmaf(span.up_short, middle.q - bottom.q, bottom.q);
    return {on_long, on_short - on_long};
  }

  std::array<Corner, 3> corners;  // From the bottom up.
  int first_row;
  int end_row;

 private:
  __device__ void sort(Corner& lower, Corner& upper) {
    if (lower.y <= upper.y) return;
    const Corner other = lower;
    lower = upper;
    upper = other;
    sign_ = -sign_;
  }

  int left_;
  int right_end_;
  int sign_;
};

}  // namespace reprise::gpu::xray_kernels
