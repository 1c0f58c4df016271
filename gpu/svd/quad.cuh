// The innermost step of a sweep: a group of lanes takes two blocks of two columns, and makes all
// four rotations between them. One trip through shared memory for four rotations is half the
// traffic of a pair at a time, and that traffic is what bounds a sweep.
#pragma once

#include "gpu/support/warp.cuh"
#include "gpu/svd/rotation.cuh"

namespace reprise::gpu::jacobi {

// Pairs with a smaller cosine are left alone.
template <class T>
inline constexpr Real<T> orthogonal_below = 8 * unit_roundoff<T>;

// A rotation disturbs other pairs by its sine times their cosine. After a sweep in which the
// squares of both stayed below this, no further sweep is needed to confirm the result.
template <class T>
inline constexpr Real<T> harmless_below_squared = unit_roundoff<T>;

// Columns in shared memory, padded with zeros to `length`. The gap after each block of two puts
// neighbouring groups on different banks.
template <class T>
struct Panel {
  T* values;
  Real<T>* norms;
  int length;
  int gap;

  __device__ T* column(int j) const { return values + j * length + j / 2 * gap; }
};

// Four columns, held in the registers of `Lanes` lanes.
template <class T, int Lanes>
class HeldQuad {
 public:
  static constexpr int lanes = Lanes;
  static constexpr int rows_per_lane = sizeof(T) == 16 ? 4 : 8;
  static constexpr int length_for(int /*rows*/) { return lanes * rows_per_lane; }

  __device__ HeldQuad(const Panel<T>& panel, Match blocks, bool present)
      : first_(panel.column(2 * blocks.first) + threadIdx.x % lanes),
        second_(panel.column(2 * blocks.second) + threadIdx.x % lanes) {
    for_each_element([&](T& held, const T& stored) { held = present ? stored : T{}; });
  }

  __device__ void store() {
    for_each_element([](const T& held, T& stored) { stored = held; });
  }

  // Calls body(x, y) on this lane's elements of columns P and Q.
  template <int P, int Q, class Body>
  __device__ void zip(const Body& body) {
#pragma unroll
    for (int i = 0; i < rows_per_lane; ++i) body(held_[P][i], held_[Q][i]);
  }

 private:
  template <class Body>
  __device__ void for_each_element(const Body& body) {
#pragma unroll
    for (int j = 0; j < 4; ++j) {
#pragma unroll
      for (int i = 0; i < rows_per_lane; ++i) {
        body(held_[j][i], (j < 2 ? first_ : second_)[(j % 2 * rows_per_lane + i) * lanes]);
      }
    }
  }

  T* first_;
  T* second_;
  T held_[4][rows_per_lane];
};

// Four columns too long for a warp's registers, worked on where they are.
template <class T>
class StreamedQuad {
 public:
  static constexpr int lanes = warp_size;
  static constexpr int length_for(int rows) { return (rows + lanes - 1) / lanes * lanes; }

  __device__ StreamedQuad(const Panel<T>& panel, Match blocks, bool /*present*/)
      : panel_(panel), blocks_(blocks) {}

  __device__ void store() {}

  template <int P, int Q, class Body>
  __device__ void zip(const Body& body) {
    T* x = panel_.column(2 * (P < 2 ? blocks_.first : blocks_.second) + P % 2);
    T* y = panel_.column(2 * (Q < 2 ? blocks_.first : blocks_.second) + Q % 2);
#pragma unroll 4
    for (int i = lane_index(); i < panel_.length; i += lanes) body(x[i], y[i]);
  }

 private:
  Panel<T> panel_;
  Match blocks_;
};

// By value: a choice between two references would put both in local memory.
template <class T>
__device__ T pick(bool first, T a, T b) {
  if (first) return a;
  return b;
}

template <class T, class Quad>
class Meeting {
 public:
  using R = Real<T>;

  // Norms are carried along by the rotations' shifts, and measured afresh once a sweep.
  __device__ Meeting(const Panel<T>& panel, Match blocks, bool present, bool measure)
      : quad_(panel, blocks, present), panel_(panel), blocks_(blocks), present_(present) {
    if (measure) {
      measure_two<0, 1>();
      measure_two<2, 3>();
      changed_ = true;
    } else {
#pragma unroll
      for (int j = 0; j < 4; ++j) norms_[j] = present ? stored_norm(j) : 0;
    }
  }

  __device__ void rotate_within_blocks() { rotate_two<0, 1, 2, 3>(); }

  // Returns whether any rotation of this lane mattered.
  __device__ bool rotate_across_and_store() {
    rotate_two<0, 2, 1, 3>();
    rotate_two<0, 3, 1, 2>();
    __syncwarp();  // Every lane has read the norms that the first is about to replace.
    if (changed_ && present_) {
      quad_.store();
#pragma unroll
      for (int j = 0; j < 4; ++j) {
        if (threadIdx.x % Quad::lanes == 0) stored_norm(j) = norms_[j];
      }
    }
    return mattered_;
  }

 private:
  __device__ R& stored_norm(int j) const {
    return panel_.norms[2 * (j < 2 ? blocks_.first : blocks_.second) + j % 2];
  }

  template <int P, int Q>
  __device__ void measure_two() {
    R a = 0;
    R b = 0;
    quad_.template zip<P, Q>([&](const T& x, const T& y) {
      a = add_square(x, a);
      b = add_square(y, b);
    });
    norms_[P] = warp_sum<Quad::lanes>(a);
    norms_[Q] = warp_sum<Quad::lanes>(b);
  }

  template <int P, int Q>
  __device__ Pair<T> lane_share() {
    T g{};
    quad_.template zip<P, Q>([&](const T& x, const T& y) { g = multiply_add(conjugate(x), y, g); });
    return {norms_[P], norms_[Q], g};
  }

  __device__ static bool needs_rotation(const Pair<T>& pair) {
    return pair.cosine_exceeds(orthogonal_below<T> * orthogonal_below<T>);
  }

  __device__ Rotation<T> choose(const Pair<T>& pair) {
    if (!needs_rotation(pair)) return {};
    const Rotation<T> rotation = rotation_for(pair);
    mattered_ |= pair.cosine_exceeds(harmless_below_squared<T>) ||
                 squared(rotation.s) > harmless_below_squared<T>;
    return rotation;
  }

  template <int P, int Q>
  __device__ void apply(const Rotation<T>& rotation) {
    quad_.template zip<P, Q>([&](T& x, T& y) { rotation.apply(x, y); });
    norms_[P] -= rotation.shift;
    norms_[Q] += rotation.shift;
    changed_ = true;
  }

  // Two rotations at once. Even lanes work out the first and odd lanes the second, which halves
  // both the shuffles and the scalar arithmetic.
  template <int P0, int Q0, int P1, int Q1>
  __device__ void rotate_two() {
    const Pair<T> first = lane_share<P0, Q0>();
    const Pair<T> second = lane_share<P1, Q1>();
    if constexpr (Quad::lanes == 1) {
      if (!__any_sync(all_lanes, needs_rotation(first) || needs_rotation(second))) return;
      apply<P0, Q0>(choose(first));
      apply<P1, Q1>(choose(second));
    } else {
      const bool odd = threadIdx.x % 2 == 1;
      Pair<T> pair{pick(odd, second.a, first.a), pick(odd, second.b, first.b),
                   pick(odd, second.g, first.g) + exchange(pick(odd, first.g, second.g), 1)};
#pragma unroll
      for (int mask = 2; mask < Quad::lanes; mask *= 2) pair.g = pair.g + exchange(pair.g, mask);
      if (!__any_sync(all_lanes, needs_rotation(pair))) return;

      const Rotation<T> own = choose(pair);
      const Rotation<T> other{exchange(own.c, 1), exchange(own.s, 1), exchange(own.shift, 1)};
      apply<P0, Q0>(pick(odd, other, own));
      apply<P1, Q1>(pick(odd, own, other));
    }
  }

  Quad quad_;
  Panel<T> panel_;
  Match blocks_;
  R norms_[4];
  bool present_;
  bool changed_ = false;
  bool mattered_ = false;
};

}  // namespace reprise::gpu::jacobi
