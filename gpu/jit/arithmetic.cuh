// What generated code calls. This is compiled at run time, with no headers.

using Integer = long long;

// A NaN wins, so that a reduction cannot lose it.
template <class T>
__device__ T least(T a, T b) {
  return b < a || b != b ? b : a;
}
template <class T>
__device__ T greatest(T a, T b) {
  return b > a || b != b ? b : a;
}

__device__ inline Integer remainder_of(Integer a, Integer b) {
  if (b == 0 || b == -1) return 0;
  const Integer rest = a % b;
  return rest != 0 && (rest ^ b) < 0 ? rest + b : rest;
}

__device__ inline Real rounded_product(Real a, Real b) {
  return sizeof(Real) == 4 ? __fmul_rn(a, b) : Real(__dmul_rn(a, b));
}

__device__ inline Real fast_sin(Real angle) {
  return sizeof(Real) == 4 ? __sinf(angle) : sin(angle);
}
__device__ inline Real fast_cos(Real angle) {
  return sizeof(Real) == 4 ? __cosf(angle) : cos(angle);
}
