// A dipolar condensate in a harmonic trap, in the trap's units, with the dipoles along z:
//
//   i dpsi/dt = [-Lap/2 + V + g |psi|^2 + gd Phi] psi
//
// A state is in C order. It is real in imaginary time, and complex in real time.
#pragma once

#include <array>
#include <complex>
#include <cstdint>
#include <span>
#include <vector>

namespace reprise::gpe {

struct Axis {
  char name = 'x';
  int points = 1;  // Even and at least 8; or 1, if the axis is frozen.
  double spacing = 1;
  double frequency = 0;

  bool is_frozen() const { return points == 1; }
  int centre() const { return points / 2; }
  double length() const { return points * spacing; }
  double position(int i) const { return (i - centre()) * spacing; }
  double trap(int i) const { return frequency * frequency * position(i) * position(i) / 2; }
  // Simpson's rule. The number of intervals is odd, so the last has a parabola of its own.
  std::vector<double> weights() const;
};

struct Model {
  // x, y and z; or in 2D the frozen axis, which is z or y, and then the other two.
  std::array<Axis, 3> axes;
  double time_step = 0;
  double cutoff = 0;        // Of the dipoles' range, in 3D.
  double frozen_width = 0;  // In 2D, psi is exp(-s^2 / (2 width^2)) along the frozen axis.

  bool is_planar() const { return axes[0].is_frozen(); }
  std::span<const Axis> free_axes() const { return std::span(axes).subspan(is_planar() ? 1 : 0); }
  // A row lies along the last axis.
  std::int64_t rows() const { return std::int64_t{axes[0].points} * axes[1].points; }
  std::int64_t points() const { return rows() * axes[2].points; }
  // Between neighbours along axes[axis].
  std::int64_t stride(int axis) const;
  // Integrating over a frozen axis multiplies g by this.
  double contact_scale() const;
};

// As in 3D, whatever the geometry.
struct Couplings {
  double contact = 0;
  double dipolar = 0;
};

// Three stages: the couplings grow from nothing, are held, and take their last values.
struct Schedule {
  static constexpr int stages = 3;

  std::array<std::int64_t, stages> steps{};
  Couplings held;
  Couplings last;

  // Stages and steps count from 1. Stage 0 is the start, and ends at step 0.
  std::int64_t end_of(int stage) const;
  std::int64_t total() const { return end_of(stages); }
  Couplings at(std::int64_t step) const;
};

// The ground state without interactions, not normalised.
void fill_gaussian(std::span<double> psi, const Model& model);
void fill_gaussian(std::span<std::complex<double>> psi, const Model& model);

}  // namespace reprise::gpe
