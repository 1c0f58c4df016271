// A spin in a field that depends on time: i dpsi/dt = H(t) psi, in the basis m = +j to -j.
#pragma once

#include <algorithm>
#include <complex>
#include <cstdint>
#include <span>
#include <vector>

#include "reference/jit/program.hpp"

namespace reprise::spin {

using Complex = std::complex<double>;

// H's coefficients, of Jx, Jy, Jz, Q, U1, U2, V1 and V2.
inline constexpr int coefficients = 8;

enum class Method { cf4, euler, heun };

// From `start` up to the next piece's, a waveform is the sum of terms[i] (t - start)^i.
struct Piece {
  double start;
  double terms[4];
};

// The times at which the field jumps or bends inside a step. That step is split there, as a method
// keeps its order only where the field is smooth.
struct Edges {
  std::vector<double> places;      // In steps from the start. Each member's are in rising order.
  std::vector<std::int64_t> ends;  // Of each member's places; or of one list that serves all.
  int cuts = 1;                    // Each piece of a split step is taken in this many equal parts.

  std::span<const double> of(std::int64_t member) const {
    if (ends.size() < 2) return places;
    return std::span(places).first(ends[member]).subspan(member == 0 ? 0 : ends[member - 1]);
  }
};

// Each has a mean of zero and is stationary from the start. With C(s) = <x(t) x(t + s)>:
enum class NoiseKind {
  white,     // C(s) = size delta(s).
  ou,        // Ornstein and Uhlenbeck's: Gaussian, with C(s) = size^2 exp(-|s| / time).
  telegraph  // It is +size or -size, with the same C(s).
};

struct Noise {
  double size = 0;
  double time = 1;
};

// Some realisations of one member.
struct Batch {
  std::int64_t member;
  std::int64_t first;
  int count;
};

// Under noise, each member is run in many realisations. In a step, a noise stands at its mean over
// that step. noise.hpp defines the random stream.
struct Ensemble {
  static constexpr const char* stream = "spin-philox4x32-7/1";
  static constexpr int batch_size = 128;

  std::vector<NoiseKind> noises;  // Up to 64.
  std::int64_t realisations = 1;  // Of each member, up to 2^32.
  std::uint64_t seed = 0;
  int draw_steps = 1;  // So many steps share a draw, in a model that was halved.

  // With a bit for each noise.
  std::uint64_t noises_of(NoiseKind kind) const {
    std::uint64_t bits = 0;
    for (std::size_t i = 0; i < noises.size(); ++i) bits |= std::uint64_t{noises[i] == kind} << i;
    return bits;
  }

  // Of each member. They are numbered on through all members.
  std::int64_t batches() const { return (realisations + batch_size - 1) / batch_size; }
  Batch batch(std::int64_t number) const {
    const std::int64_t first = number % batches() * batch_size;
    return {number / batches(), first,
            static_cast<int>(std::min<std::int64_t>(batch_size, realisations - first))};
  }
};

// Of <Jx>, <Jy> and <Jz> over a batch. A variance is the mean of the squared deviations.
struct Moments {
  double means[3];
  double variances[3];
};

struct Model {
  int levels = 3;  // 2 for spin-1/2.
  // Its scalars are t, the waveforms, the noises and the constants; its results, the coefficients.
  jit::Program field;
  std::vector<std::int64_t> waveform_ends;  // Among the pieces.

  Method method = Method::cf4;
  bool is_rotating = true;
  // Otherwise the exponential is in closed form, or with more than three terms a series.
  bool uses_lie_trotter = false;

  double start_time = 0;
  double step = 1;
  std::int64_t intervals = 1;  // Each has its own frame and propagator.
  std::int64_t interval_steps = 1;
  Edges edges;  // See edges.hpp.
  Ensemble ensemble;

  // With every step, and every part of one, half as long. The realisations stay the same.
  Model halved() const {
    Model finer = *this;
    finer.step /= 2;
    finer.interval_steps *= 2;
    finer.edges.cuts *= 2;
    finer.ensemble.draw_steps *= 2;
    for (double& place : finer.edges.places) place *= 2;
    return finer;
  }

  std::int64_t steps() const { return intervals * interval_steps; }
  bool has_noise() const { return !ensemble.noises.empty(); }

  // These count the field's scalars.
  int first_noise() const { return 1 + static_cast<int>(waveform_ends.size()); }
  int variables() const { return first_noise() + static_cast<int>(ensemble.noises.size()); }
  int constants() const { return field.scalars - variables(); }

  // 3, 4 or 8: the coefficients past these are zero.
  int terms() const {
    int used = coefficients;
    for (; used > 3; --used) {
      const jit::Instruction& last = field.code[field.results[used - 1]];
      if (last.op != jit::Op::constant || last.number != 0) break;
    }
    return used > 4 ? coefficients : used;
  }
};

// A sweep has members, which differ in their constants.
struct Inputs {
  const Complex* start = nullptr;     // (levels)
  const double* constants = nullptr;  // (members, constants)
  const Piece* pieces = nullptr;
  const Noise* noises = nullptr;  // (members, noises)
};

// Under noise, the states have an axis of realisations after the members', any output may be null,
// and there are no propagators.
struct Outputs {
  Complex* final_state = nullptr;    // (members, levels)
  Complex* states = nullptr;         // (members, intervals + 1, levels), or null
  Complex* propagators = nullptr;    // (members, intervals, levels, levels), or null
  Moments* final_moments = nullptr;  // Under noise: (members, batches)
  Moments* moments = nullptr;        // Under noise: (members, batches, intervals + 1)
};

}  // namespace reprise::spin
