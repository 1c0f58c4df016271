// The random stream that reference/spin/noise.hpp defines, in registers. This is compiled at run
// time. `ou_noises` and `telegraph_noises` have a bit for each noise, and the others are white.

__device__ inline double uniform_of(unsigned word) {
  return (word + 0.5) * 0x1p-32;
}

__device__ inline Complex normal_pair(unsigned first, unsigned second) {
  Complex direction;
  sincospi(static_cast<int>(second) * 0x1p-31, &direction.im, &direction.re);
  return sqrt(-2 * log(uniform_of(first))) * direction;
}

// All noises of one realisation. Loops over them are unrolled, so each keeps only its kind's
// fields.
class Realisation {
 public:
  __device__ Realisation(const SpinArguments& in, Integer member, Integer realisation)
      : in_(in), member_(member), realisation_(realisation) {
    const double cell = in.step * in.draw_steps / 2;
    const double* given = static_cast<const double*>(in.noises) + 2 * noises * member;
#pragma unroll
    for (int i = 0; i < noises; ++i) start(i, given[2 * i], cell, cell / given[2 * i + 1]);
  }

  __device__ __forceinline__ void start_step(double* values) {
    if (step_ == 0) {
      ++draws_;
#pragma unroll
      for (int i = 0; i < noises; ++i) {
        const Complex halves = next_halves(i);
        values_[i] = in_.draw_steps == 1 ? (halves.re + halves.im) / 2 : halves.re;
        later_[i] = halves.im;
      }
    }
#pragma unroll
    for (int i = 0; i < noises; ++i)
      values[i] = 2 * step_ < in_.draw_steps ? values_[i] : later_[i];
    if (++step_ == in_.draw_steps) step_ = 0;
  }

 private:
  struct Path {
    double value;                     // Of white noise: a cell's standard deviation.
    double loss, kick, ends, spread;  // Of Ornstein and Uhlenbeck's.
    double mean_wait, wait;           // Of a telegraph, in cells.
    unsigned long long flips;
  };

  // Philox4x32-7.
  __device__ __forceinline__ uint4 draw(int which, unsigned long long number) const {
    uint4 c{realisation_, member_, static_cast<unsigned>(number),
            static_cast<unsigned>(number >> 32) | which << 24};
#pragma unroll
    for (unsigned round = 0; round < 7; ++round) {
      const unsigned low_key = static_cast<unsigned>(in_.seed) + round * 0x9E3779B9;
      const unsigned high_key = static_cast<unsigned>(in_.seed >> 32) + round * 0xBB67AE85;
      c = {__umulhi(0xCD9E8D57, c.z) ^ c.y ^ low_key, 0xCD9E8D57 * c.z,
           __umulhi(0xD2511F53, c.x) ^ c.w ^ high_key, 0xD2511F53 * c.x};
    }
    return c;
  }

  // A cell is r correlation times long.
  __device__ __forceinline__ void start(int which, double size, double cell, double r) {
    Path& path = paths_[which];
    const uint4 words = draw(which, 0);
    if (telegraph_noises >> which & 1) {
      path = {.value = words.y >> 31 ? -size : size, .mean_wait = 2 / r};
      path.wait = -path.mean_wait * log(uniform_of(words.x));
    } else if (ou_noises >> which & 1) {
      // By Lambert's continued fraction, u / tanh(u) = 1 + excess, for u = r / 2.
      double excess = r / 2 / tanh(r / 2) - 1;
      if (r < 2) {
        excess = 0;
        for (int odd = 23; odd > 1; odd -= 2) excess = r * r / (4 * (odd + excess));
      }
      path = {.value = size * normal_pair(words.x, words.y).re,
              .loss = expm1(-r),
              .kick = size * sqrt(-expm1(-2 * r)),
              .ends = 0.5 / (1 + excess),
              .spread = size * sqrt(2 / r * (excess / (1 + excess)))};
    } else {
      path = {.value = sqrt(size / cell)};
    }
  }

  __device__ __forceinline__ static double ou_mean(Path& path, Complex normals) {
    const double before = path.value;
    path.value += fma(path.loss, before, path.kick * normals.re);
    return fma(path.ends, before + path.value, path.spread * normals.im);
  }

  __device__ __forceinline__ double telegraph_mean(int which) {
    Path& path = paths_[which];
    double mean = 0;
    double rest = 1;
    while (path.wait < rest) {
      mean = fma(path.value, path.wait, mean);
      rest -= path.wait;
      path.value = -path.value;
      path.wait = -path.mean_wait * log(uniform_of(draw(which, ++path.flips).x));
    }
    path.wait -= rest;
    return fma(path.value, rest, mean);
  }

  // The means over the next two cells, as the parts of one number.
  __device__ __forceinline__ Complex next_halves(int which) {
    if (telegraph_noises >> which & 1) return {telegraph_mean(which), telegraph_mean(which)};
    Path& path = paths_[which];
    const uint4 words = draw(which, draws_);
    const Complex normals = normal_pair(words.x, words.y);
    if (ou_noises >> which & 1)
      return {ou_mean(path, normals), ou_mean(path, normal_pair(words.z, words.w))};
    return path.value * normals;
  }

  const SpinArguments& in_;
  unsigned member_;
  unsigned realisation_;
  unsigned long long draws_ = 0;
  int step_ = 0;  // Of those that share a draw.
  Path paths_[noises];
  double values_[noises];
  double later_[noises];
};
