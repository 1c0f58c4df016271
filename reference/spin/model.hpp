// A spin in a field that depends on time: i dpsi/dt = H(t) psi, in the basis m = +j to -j.
#pragma once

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
  Edges edges;  // See edges.hpp.

  // With every step, and every part of one, half as long.
  Model halved() const {
    Model finer = *this;
    finer.step /= 2;
    finer.interval_steps *= 2;
    finer.edges.cuts *= 2;
    for (double& place : finer.edges.places) place *= 2;
    return finer;
  }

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
