// The innermost step of a sweep: a group of lanes takes two blocks of two columns, and makes all
// four rotations between them. One trip through shared memory for four rotations is half the
// traffic of a pair at a time, and that traffic is what bounds a sweep.
#pragma once

#include "gpu/support/warp.cuh"
#include "gpu/svd/rotation.cuh"

namespace reprise::gpu::svd_kernels {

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

  // Half 0 is columns 0 and 1, and half 1 the other two.
  template <int Half>
  __device__ void load(T* block, int /*length*/, bool present) {
    for_each_element<Half>(block, [&](T& held, const T& stored) { held = present ? stored : T{}; });
  }

  template <int Half>
  __device__ void store(T* block) {
    for_each_element<Half>(block, [](const T& held, T& stored) { stored = held; });
  }

  // Calls body(x, y) on this lane's elements of columns P and Q.
  template <int P, int Q, class Body>
  __device__ void zip(const Body& body) {
#pragma unroll
    for (int i = 0; i < rows_per_lane; ++i) body(held_[P][i], held_[Q][i]);
  }

 private:
  template <int Half, class Body>
  __device__ void for_each_element(T* block, const Body& body) {
    T* own = block + threadIdx.x % lanes;
#pragma unroll
    for (int n = 0; n < 2 * rows_per_lane; ++n) {
      body(held_[2 * Half + n / rows_per_lane][n % rows_per_lane], own[n * lanes]);
    }
  }

  T held_[4][rows_per_lane];
};

// Four columns too long for a warp's registers, worked on where they are.
template <class T>
class StreamedQuad {
 public:
  static constexpr int lanes = warp_size;
  static constexpr int length_for(int rows) { return (rows + lanes - 1) / lanes * lanes; }

  template <int Half>
  __device__ void load(T* block, int length, bool /*present*/) {
    blocks_[Half] = block;
    length_ = length;
  }

  template <int Half>
  __device__ void store(T* /*block*/) {}

  template <int P, int Q, class Body>
  __device__ void zip(const Body& body) {
    T* x = blocks_[P / 2] + P % 2 * length_;
    T* y = blocks_[Q / 2] + Q % 2 * length_;
#pragma unroll 4
    for (int i = lane_index(); i < length_; i += lanes) body(x[i], y[i]);
  }

 private:
  T* blocks_[2];
  int length_;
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

  __device__ Meeting(const Panel<T>& panel, bool present) : panel_(panel), present_(present) {}

  // Norms are carried along by the rotations' shifts, and measured afresh once a sweep.
  template <int Half>
  __device__ void take(int block, bool measure) {
    quad_.template load<Half>(panel_.column(2 * block), panel_.length, present_);
    if (measure) {
      measure_two<2 * Half, 2 * Half + 1>();
      changed_ = true;
    } else {
      norms_[2 * Half] = present_ ? panel_.norms[2 * block] : 0;
      norms_[2 * Half + 1] = present_ ? panel_.norms[2 * block + 1] : 0;
    }
  }

  __device__ void rotate_within_blocks() { rotate_two<0, 1, 2, 3>(); }

  __device__ void rotate_across_blocks() {
    rotate_two<0, 2, 1, 3>();
    rotate_two<0, 3, 1, 2>();
    __syncwarp();  // Every lane has read the norms that the first is about to replace.
  }

  template <int Half>
  __device__ void put_back(int block) {
    if (!changed_ || !present_) return;
    quad_.template store<Half>(panel_.column(2 * block));
    if (threadIdx.x % Quad::lanes != 0) return;
    panel_.norms[2 * block] = norms_[2 * Half];
    panel_.norms[2 * block + 1] = norms_[2 * Half + 1];
  }

  // Whether any rotation of this lane did.
  __device__ bool mattered() const { return mattered_; }

 private:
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
  R norms_[4];
  bool present_;
  bool changed_ = false;
  bool mattered_ = false;
};

}  // namespace reprise::gpu::svd_kernels
