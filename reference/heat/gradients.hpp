// The steps of conjugate gradients, on the finest level. r is its load, and z the cycle's result.
#pragma once

#include "reference/heat/grid.hpp"

namespace reprise::heat {

// The numbers of conjugate gradients. They stay with the processor, and are read once an iteration.
struct SearchState {
  double dissipation = 0;
  double bound = 0;  // On its error, as of the last check.
  double fit = 0;    // load . result, which is roughly that error.
  double first_fit = 0;
  double bound_over_fit = 0;
  float length = 0;
  float inertia = 0;
  int iterations = 0;
  bool wants_check = false;
};

namespace search {

// Loads are FP32, so once the fit has fallen this far they are found anew from the field. Their
// rounding in a good conductor has to cross the poor ones, so it counts for more with the contrast.
inline double trusted_fall(const Medium& medium) {
  return std::clamp(1e-13 / medium.weakest_bond, 1e-9, 1e-3);
}

inline constexpr double usual_bound_over_fit = 30;

struct Store {
  constexpr void operator()(double sum) const { *total = adds ? *total + sum : sum; }
  double* total;
  bool adds = false;
};

struct Restart {
  constexpr void operator()(int voxel) const {
    level.guess[voxel] = level.relaxation[voxel] * level.load[voxel];
    direction[voxel] = 0;
  }
  Level level;
  float* direction;
};

// p = z + beta p
struct Turn {
  constexpr void operator()(int voxel) const {
    direction[voxel] = result[voxel] + state->inertia * direction[voxel];
  }
  const SearchState* state;
  const float* result;
  float* direction;
};

// q = A p, and p . q
struct Probe {
  constexpr double operator()(int voxel, float outflow) const {
    response[voxel] = outflow;
    return double{direction[voxel]} * outflow;
  }
  const float* direction;
  float* response;
};

// alpha = r . z / p . q
struct SetLength {
  constexpr void operator()(double curvature) const {
    state->length = curvature > 0 ? static_cast<float>(state->fit / curvature) : 0;
    state->dissipation -= state->length * state->fit;
    ++state->iterations;
  }
  SearchState* state;
};

// T += alpha p, and r -= alpha q
struct Advance {
  constexpr void operator()(int voxel) const {
    const float length = state->length;
    field.temperature[voxel] += field.edge * length * direction[voxel];
    const float load = level.load[voxel] - length * level.result[voxel];
    level.load[voxel] = load;
    level.guess[voxel] = level.relaxation[voxel] * load;
  }
  const SearchState* state;
  Level level;
  Field field;
  const float* direction;
};

// beta = r . z over the last.
struct SetInertia {
  constexpr void operator()(double fit) const {
    SearchState& now = *state;
    if (is_first) {
      now.first_fit = fit;
      now.bound_over_fit = now.bound > 0 && fit > 0 ? 2 * now.bound / fit : usual_bound_over_fit;
    }
    const double likely_bound = fit * now.bound_over_fit;
    now.wants_check = !(fit > fall * now.first_fit) || now.iterations >= max_iterations ||
                      now.dissipation < least_dissipation / 2 ||
                      likely_bound < tolerance * now.dissipation;
    now.inertia = is_first ? 0 : static_cast<float>(fit / now.fit);
    now.fit = fit;
  }
  SearchState* state;
  double tolerance;
  double least_dissipation;
  double fall;
  int max_iterations;
  bool is_first = true;
};

}  // namespace search
}  // namespace reprise::heat
