// Ensembles of dy = f(y, t) dt + b(y, t) dW, with a noise of its own on each variable.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "reference/jit/program.hpp"

namespace reprise::sde {

inline constexpr int max_variables = 5;  // Four, and a clock.
inline constexpr const char* philox_stream = "sde-philox4x32-7/1";
inline constexpr const char* xorshift_stream = "sde-xorshift32/1";

enum class Method { srk2, euler, milstein };
enum class Generator { philox, xorshift };

constexpr int triangle_size(int rows) {
  return rows * (rows + 1) / 2;
}

// The scalars of both programs are the variables, t, the drive cos(omega t + phase), and the
// constants, of which omega is the first.
struct System {
  int variables = 1;
  jit::Program drift;
  jit::Program noise;  // Each b, and for Milstein's method then each db/dy.
  // Of the equations in the first variable, or 0. It is then kept near 0, and its turns are
  // counted.
  double period = 0;
  // No variable but a wrapped one can grow without bound.
  bool is_damped = false;

  Method method = Method::srk2;
  Generator generator = Generator::philox;
  double dt = 0.01;
  std::uint64_t seed = 0;
  // The last variable is the time since the path stopped. See rewrite.hpp.
  bool has_clock = false;
  // The variables whose noises are correlated, in rising order. The last constants are then the
  // factor of their correlation matrix. See correlation.hpp.
  std::vector<int> correlated;

  int time_scalar() const { return variables; }
  int drive_scalar() const { return variables + 1; }
  int constants() const { return drift.scalars - variables - 2; }
  // Which constant is the weight of independent noise `column` in correlated noise `row`.
  int factor_constant(int row, int column) const {
    const auto count = static_cast<int>(correlated.size());
    return constants() - triangle_size(count) + triangle_size(row) + column;
  }
  bool uses_time() const {
    return drift.uses_scalar(time_scalar()) || noise.uses_scalar(time_scalar());
  }
  // Whether all places of the first variable are alike, or all a period apart, at all times.
  bool can_diffuse() const {
    return period > 0 || !(drift.uses_scalar(0) || noise.uses_scalar(0) || uses_time());
  }
  bool is_driven() const {
    return drift.uses_scalar(drive_scalar()) || noise.uses_scalar(drive_scalar());
  }
  // In FP32 a large variable would lose its small increments, so what each rounding drops is
  // carried to the next step, as in Kahan's sum.
  bool is_compensated(int variable) const {
    return drift.precision == jit::Precision::f32 && !is_damped && (variable > 0 || period == 0);
  }
  bool is_noisy(int variable) const {
    const jit::Instruction& b = noise.code[noise.results[variable]];
    return b.op != jit::Op::constant || b.number != 0 ||
           std::ranges::count(correlated, variable) > 0;
  }
};

// A scan has members, which differ in their constants. There are at most 2^32 paths in all.
struct Ensemble {
  std::int64_t members = 1;
  std::int64_t paths = 1;  // Of each member.
  std::int64_t steps = 1;  // At most 2^34.
  std::int64_t warmup = 0;
  std::int64_t frames = 1;
  std::int64_t probe = 0;  // A step soon after the warm-up, to see whether that was long enough.

  std::int64_t count() const { return members * paths; }
  // Paths may be chaotic, so this is when they are compared one by one.
  std::int64_t early_steps() const { return std::min<std::int64_t>(steps, 8); }
  std::int64_t step_of(std::int64_t frame) const { return steps * frame / frames; }

  // The steps after which something is recorded, from 0.
  std::vector<std::int64_t> stops() const {
    std::vector<std::int64_t> all{early_steps(), warmup, probe};
    for (std::int64_t frame = 0; frame <= frames; ++frame) all.push_back(step_of(frame));
    std::ranges::sort(all);
    all.erase(std::unique(all.begin(), all.end()), all.end());
    return all;
  }
};

struct Inputs {
  const double* start = nullptr;      // (variables + 1, members, paths): the last is the phase.
  const double* constants = nullptr;  // (members, constants)
};

struct Outputs {
  double* early = nullptr;    // (variables, members, paths)
  double* settled = nullptr;  // (members, paths): the first variable, after the warm-up.
  double* last = nullptr;     // (variables, members, paths)
  double* moments = nullptr;  // (members, frames + 1, variables, 2): the mean and the variance.
  double* probed = nullptr;   // As `settled`, after `probe` steps; or null.
};

// dx_i = (w_i + K/N sum_j sin(x_j - x_i)) dt + sqrt(2 D) dW_i, with each x kept from -pi to pi.
struct Kuramoto {
  std::int64_t members = 1;
  std::int64_t oscillators = 1;  // Of each member.
  std::int64_t steps = 1;        // Below 2^32.
  double dt = 0.01;
  bool is_second_order = true;  // SRK2, or else Euler's method.
  std::uint64_t seed = 0;
};

template <class Real>
struct Oscillators {
  Real* phases = nullptr;             // (members, oscillators)
  const Real* frequencies = nullptr;  // (oscillators), or null
  const double* constants = nullptr;  // (members, 2): K and D.
  double* field = nullptr;            // (members, steps + 1, 2): the means of cos x and sin x.
};

}  // namespace reprise::sde
