// A thread for each path, which stays in registers for a whole launch. This is compiled at run
// time, after the constants that paths.cpp writes, and the user's drift() and noise().

constexpr double two_pi = 6.283185307179586;
// After this many steps the first variable is wrapped, and the drive is worked out afresh.
constexpr int stretch = 256;
// A variable within this many kicks of its noise from 0 is rounded by under 2^-16 of a kick.
constexpr Real dithered_kicks = 256;
// Those of Philox4x32 (Salmon et al., SC 2011).
constexpr unsigned long long first_philox_multiplier = 0xD2511F53;
constexpr unsigned long long second_philox_multiplier = 0xCD9E8D57;

// cos(omega t + phase), step by step.
class Drive {
 public:
  __device__ Drive(double omega_dt, double phase)
      : turns_per_step_(omega_dt / two_pi),
        first_turns_(phase / two_pi),
        angle_step_(two_pi * (turns_per_step_ - rint(turns_per_step_))),
        chord_(2 * sin(angle_step_ / 2)) {}

  // Whole turns are dropped in FP64, or a long run would lose the phase.
  __device__ void restart(Integer step) {
    const double turns = step * turns_per_step_ + first_turns_;
    angle_ = two_pi * (turns - rint(turns));
    now = fast_cos(angle_);
    sine_ = fast_sin(angle_ - angle_step_ / 2);
  }

  // Two multiply-adds turn it: the sine lies half a step behind, as in the leapfrog method.
  __device__ Real next() {
    if (is_paper) return now = fast_cos(angle_ += angle_step_);
    sine_ += chord_ * now;
    return now -= chord_ * sine_;
  }

  Real now;

 private:
  double turns_per_step_;
  double first_turns_;
  Real angle_step_;
  Real chord_;
  Real angle_;
  Real sine_;
};

class Path {
 public:
  __device__ Path(const PathArguments& in, Integer path, unsigned lanes)
      : in_(in),
        lanes_(lanes),
        path_(path),
        dt_(in.dt),
        root_dt_(sqrt(in.dt)),
        drive_(in.constants[path / in.paths * constants] * in.dt, is_driven ? in.phases[path] : 0) {
#pragma unroll
    for (int i = 0; i < constants; ++i)
      scalars_[variables + 2 + i] = in.constants[path / in.paths * constants + i];
    // The compiler would leave a square root in the loop.
    if (is_steady) noise(scalars_, b_);
    if (is_periodic) turns_ = rint(in.state[path] / in.period);
#pragma unroll
    for (int k = 0; k < variables; ++k) {
      const double start = in.state[k * in.count + path] - offset(k);
      y_[k] = start;
      dropped_[k] = is_compensated(k) ? start - y_[k] : 0;
    }
    if (uses_xorshift)
      generator_ = in.first_step < 4 ? max(1U, philox(0, 0, 1).x) : in.generators[path];
  }

  __device__ void store() const {
#pragma unroll
    for (int k = 0; k < variables; ++k)
      in_.state[k * in_.count + path_] = y_[k] + (is_compensated(k) ? dropped_[k] : offset(k));
    if (uses_xorshift) in_.generators[path_] = generator_;
  }

  __device__ void start_stretch(Integer step) {
    if (is_periodic) {
      const double turns = rint(y_[0] * Real(1 / in_.period));
      y_[0] -= turns * in_.period;
      turns_ += turns;
    }
    if (is_driven) drive_.restart(step);
    taken_ = step;
  }

  // Noise that is far above a variable's rounding dithers it, so that no bias builds up. The warp
  // then does without compensating the noisy variables.
  __device__ bool is_dithered() {
    if (!is_steady) noise(at<false>(0, is_driven ? drive_.now : 0), b_);
    bool is_small = true;
#pragma unroll
    for (int k = 0; k < variables; ++k) {
      if (is_compensated(k) && is_noisy(k))
        is_small &= fabs(y_[k]) <= dithered_kicks * fabs(b_[k]) * root_dt_;
    }
    return __all_sync(lanes_, is_small);
  }

  // One call of the generator serves a group of four steps, of which it takes `from` up to `to`.
  template <bool Dithered>
  __device__ __forceinline__ void take_group(unsigned group, int from, int to) {
    const unsigned unused = generator_;
    Real normals[variables][4];
#pragma unroll
    for (int k = 0; k < variables; ++k) {
      if (!is_noisy(k)) continue;
      const uint4 words = uses_xorshift ? uint4{xorshift(), xorshift(), xorshift(), xorshift()}
                                        : philox(group, k, 0);
#ifdef CORRELATED
      const Real deviation = 1;
#else
      // A steady factor costs one product for a pair, if it is taken here.
      const Real deviation = is_steady ? b_[k] * root_dt_ : 1;
#endif
      normal_pair(words.x, words.y, deviation, normals[k]);
      normal_pair(words.z, words.w, deviation, normals[k] + 2);
    }
#ifdef CORRELATED
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      correlate(scalars_ + variables + 2, normals, i);
#pragma unroll
      for (int k = 0; k < variables; ++k) {
        if (is_steady && is_noisy(k)) normals[k][i] *= b_[k] * root_dt_;
      }
    }
#endif
    if (to < 4) generator_ = unused;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      if (i >= from && i < to) step<Dithered>(normals, i);
    }
#pragma unroll
    for (int k = 0; k < variables; ++k) {
      if (!carries<Dithered>(k)) continue;
      const Real sum = y_[k] + dropped_[k];
      dropped_[k] -= sum - y_[k];
      y_[k] = sum;
    }
  }

 private:
  __device__ double offset(int variable) const { return variable == 0 ? turns_ * in_.period : 0; }

  // The path comes first, so the compiler takes the first round's products out of the loop.
  __device__ __forceinline__ uint4 philox(unsigned group, unsigned variable,
                                          unsigned purpose) const {
    uint4 c{static_cast<unsigned>(path_), group, variable, purpose};
#pragma unroll
    for (int round = 0; round < 7; ++round) {
      const unsigned long long first = first_philox_multiplier * c.x;
      const unsigned long long second = second_philox_multiplier * c.z;
      c = {static_cast<unsigned>(second >> 32) ^ c.y ^ in_.keys[round][0],
           static_cast<unsigned>(second),
           static_cast<unsigned>(first >> 32) ^ c.w ^ in_.keys[round][1],
           static_cast<unsigned>(first)};
    }
    return c;
  }

  __device__ unsigned xorshift() {
    generator_ ^= generator_ >> 13;
    generator_ ^= generator_ << 17;
    return generator_ ^= generator_ >> 5;
  }

  template <bool Dithered>
  __device__ static constexpr bool carries(int variable) {
    return is_compensated(variable) && !(Dithered && is_noisy(variable));
  }

  template <bool Dithered>
  __device__ __forceinline__ const Real* at(double steps_on, Real drive) {
#pragma unroll
    for (int k = 0; k < variables; ++k)
      scalars_[k] = carries<Dithered>(k) ? y_[k] + dropped_[k] : y_[k];
    // The reference's time, bit for bit, so that both see a pulse's edge in the same step.
    scalars_[variables] = __dmul_rn(taken_ + steps_on, in_.dt);
    scalars_[variables + 1] = drive;
    return scalars_;
  }

  template <bool Dithered>
  __device__ __forceinline__ void step(const Real (&normals)[variables][4], int which) {
    // A compensated variable gathers a group's increments beside what earlier roundings dropped.
    const auto moved = [&](int k) -> Real& { return carries<Dithered>(k) ? dropped_[k] : y_[k]; };
    constexpr bool corrects = method == Method::srk2;
    const Real drive = drive_.now;
    const Real next_drive = is_driven ? drive_.next() : 0;
    Real slopes[variables];
    if (!is_steady)
      noise(corrects ? at<Dithered>(0.5, (drive + next_drive) / 2) : at<Dithered>(0, drive), b_);
    drift(at<Dithered>(0, drive), slopes);
#pragma unroll
    for (int k = 0; k < variables; ++k) {
      moved(k) += dt_ * slopes[k];
      if (!is_noisy(k)) continue;
      const Real z = normals[k][which];
      moved(k) += is_steady ? z : b_[k] * root_dt_ * z;
      if (method == Method::milstein && !is_steady && b_[k] != 0)
        moved(k) += b_[k] * b_[variables + k] * (dt_ / 2) * (z * z - 1);
    }
    if (corrects) {
      Real later[variables];
      drift(at<Dithered>(1, next_drive), later);
#pragma unroll
      for (int k = 0; k < variables; ++k) moved(k) += dt_ / 2 * (later[k] - slopes[k]);
    }
    ++taken_;
  }

  const PathArguments& in_;
  unsigned lanes_;  // Of the warp, those that have a path.
  Integer path_;
  Real dt_;
  Real root_dt_;
  Drive drive_;
  Real y_[variables];
  Real dropped_[variables];
  Real scalars_[variables + 2 + constants];
  Real b_[2 * variables];  // The results of noise().
  double turns_ = 0;
  double taken_;  // The steps so far.
  unsigned generator_ = 0;
};

extern "C" __global__ void __launch_bounds__(threads)
    advance(const __grid_constant__ PathArguments in) {
  const Integer number = Integer{blockIdx.x} * threads + threadIdx.x;
  const unsigned lanes = may_be_dithered ? __ballot_sync(~0U, number < in.count) : 0;
  if (number >= in.count) return;
  Path path(in, number, lanes);
  for (Integer step = in.first_step; step < in.last_step;) {
    path.start_stretch(step);
    // One Philox call serves a group of four steps: this is its number, and the place within it.
    const unsigned first = step >> 2;
    const int from = step & 3;
    const int left = min(in.last_step - step, Integer{stretch});
    if (from != 0 || left < 4) {
      const int to = min(4, from + left);
      path.take_group<false>(first, from, to);
      step += to - from;
      continue;
    }
    if (may_be_dithered && path.is_dithered()) {
#pragma unroll 4
      for (int group = 0; group < left / 4; ++group) path.take_group<true>(first + group, 0, 4);
    } else {
#pragma unroll 4
      for (int group = 0; group < left / 4; ++group) path.take_group<false>(first + group, 0, 4);
    }
    step += left & ~3;
  }
  path.store();
}
