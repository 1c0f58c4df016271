// A spin in a field that depends on time: i dpsi/dt = H(t) psi, in the basis m = +j to -j.
#pragma once

#include <complex>
#include <cstdint>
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

struct Model {
  int levels = 3;  // 2 for spin-1/2.
  // Its scalars are t, each waveform's value and the constants, and its results the coefficients.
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

  std::int64_t steps() const { return intervals * interval_steps; }
  int constants() const { return field.scalars - 1 - static_cast<int>(waveform_ends.size()); }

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
};

struct Outputs {
  Complex* final_state = nullptr;  // (members, levels)
  Complex* states = nullptr;       // (members, intervals + 1, levels), or null
  Complex* propagators = nullptr;  // (members, intervals, levels, levels), or null
};

}  // namespace reprise::spin
