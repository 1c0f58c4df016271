// Truncated power series in registers. Every loop is unrolled, so every index is a constant.
#pragma once

namespace reprise::gpu::geodesic_kernels {

template <int Order>
struct Series {
  double c[Order + 1];

  __device__ __forceinline__ double at(double s) const {
    double value = c[Order];
#pragma unroll
    for (int k = Order - 1; k >= 0; --k) value = value * s + c[k];
    return value;
  }

  __device__ __forceinline__ void evaluate(double s, double& value, double& slope) const {
    slope = c[Order];
    value = slope * s + c[Order - 1];
#pragma unroll
    for (int k = Order - 2; k >= 0; --k) {
      slope = slope * s + value;
      value = value * s + c[k];
    }
  }

  // Term k of the product. The newest terms come last, so the sum can start before they are known.
  __device__ __forceinline__ double times(const Series& other, int k) const {
    double sum = -0.0;  // Adding to this costs nothing.
#pragma unroll
    for (int i = 1; i < k; ++i) sum += c[i] * other.c[k - i];
    sum += c[k] * other.c[0];
    return k == 0 ? sum : sum + c[0] * other.c[k];
  }

  // Term k of the square, in half the operations.
  __device__ __forceinline__ double squared(int k) const {
    if (k == 0) return c[0] * c[0];
    double sum = -0.0;
#pragma unroll
    for (int i = (k - 1) / 2; i >= 0; --i) sum += c[i] * c[k - i];
    return k % 2 == 0 ? c[k / 2] * c[k / 2] + 2 * sum : 2 * sum;
  }

  // Sets term k of this = top / bottom.
  __device__ __forceinline__ void divide(double top, const Series& bottom, double over_first,
                                         int k) {
#pragma unroll
    for (int i = 0; i < k; ++i) top -= c[i] * bottom.c[k - i];
    c[k] = top * over_first;
  }

  // Sets a term from term k of the first or the second derivative.
  __device__ __forceinline__ void integrate(double term, int k) {
    c[k + 1] = term * (1.0 / (k + 1));
  }
  __device__ __forceinline__ void integrate_twice(double term, int k) {
    c[k + 2] = term * (1.0 / ((k + 1) * (k + 2)));
  }
};

// The high word of a double is a piecewise linear log2 |x|, good to 0.09. It chooses the length of
// a step with no FP64 work.
inline constexpr int high_word_of_one = 0x3ff00000;

__device__ inline int rough_log(double x) {
  return (__double2hiint(x) & 0x7fffffff) - high_word_of_one;
}
__device__ inline double rough_exp(int log) {
  return __hiloint2double(log + high_word_of_one, 0);
}

}  // namespace reprise::gpu::geodesic_kernels
