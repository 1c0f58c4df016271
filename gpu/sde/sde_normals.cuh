// Box and Muller's method, as reference/sde/noise.hpp defines it. This is compiled both ahead of
// time and at run time.

// Four calls of the special-function unit. Its logarithm of a number near 1 may have either sign.
__device__ inline void normal_pair(unsigned first, unsigned second, float deviation,
                                   float* normals) {
  const float uniform = fmaf(static_cast<float>(first), 0x1p-32F, 0x1p-33F);
  float logarithm = 0;
  float radius = 0;
  asm("lg2.approx.ftz.f32 %0, %1;" : "=f"(logarithm) : "f"(uniform));
  asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(radius) : "f"(fabsf(logarithm)));
  deviation *= 1.1774100225F;  // sqrt(2 ln 2). A steady deviation takes it out of the loop.
  const float angle = static_cast<float>(static_cast<int>(second)) * (3.1415926536F * 0x1p-31F);
  normals[0] = deviation * radius * __cosf(angle);
  normals[1] = deviation * radius * __sinf(angle);
}

__device__ inline void normal_pair(unsigned first, unsigned second, double deviation,
                                   double* normals) {
  const double radius = deviation * sqrt(-2 * log((first + 0.5) * 0x1p-32));
  sincospi(static_cast<int>(second) * 0x1p-31, &normals[1], &normals[0]);
  normals[0] *= radius;
  normals[1] *= radius;
}
