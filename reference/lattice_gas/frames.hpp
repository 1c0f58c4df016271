// A run of the gas that keeps some of its states, and the physical results that follow from them.
#pragma once

#include <functional>

#include "reference/lattice_gas/measure.hpp"
#include "reference/support/estimate.hpp"

namespace reprise::lattice_gas {

// Frames are evenly spaced after the warm-up, and the last is the final state.
struct Schedule {
  std::int64_t steps = 1;  // At least warmup + frames.
  std::int64_t warmup = 0;
  std::int64_t frames = 1;

  // The step after which a frame is taken. Frame -1 is the end of the warm-up.
  std::int64_t step_of(std::int64_t frame) const {
    return warmup + (steps - warmup) * (frame + 1) / frames;
  }
  // The frame that holds the state after so many steps.
  std::int64_t frame_at(std::int64_t step) const {
    return step <= warmup ? 0 : ((step - warmup) * frames - 1) / (steps - warmup);
  }
};

struct Recording {
  Schedule schedule;
  View<std::uint8_t, 4> states;    // (frames, 2, height, width).
  std::span<std::int64_t> pushes;  // In the warm-up, and before each frame.
};

// LatticeGas::advance of either library, and a copy within the memory that it works on.
using Advance =
    std::function<void(Planes state, std::int64_t* pushes, std::int64_t first, std::int64_t count)>;
using Copy = std::function<void(void* to, const void* from, std::int64_t bytes)>;

// Makes steps `first` to `first + count - 1`. Before step 0, frame 0 holds the first state and the
// pushes are zero.
void record_frames(const Recording& recording, std::int64_t first, std::int64_t count,
                   const Advance& advance, const Copy& copy);

// Means over the fluid in square cells, for every frame. A cell with no particle has zeros.
struct Fields {
  std::int64_t rows;
  std::int64_t columns;
  std::vector<float> colour;
  std::vector<float> density;
  std::vector<float> velocity;  // x and y for each cell.
};

// Of a finished recording in host memory, which must outlast this. An error is NaN with too few
// frames.
class Frames {
 public:
  explicit Frames(const Recording& recording);

  State operator[](std::int64_t frame) const;
  const std::vector<Totals>& totals() const { return totals_; }

  // The particles' mean x velocity.
  Estimate flow() const;
  // Of one red drop. NaN if it has no inside or no outside.
  Estimate surface_tension() const;
  // Of Start::wave, from this first state at this density.
  Estimate wave_viscosity(const State& start, double density) const;
  // Of one fluid that is forced between solid first and last rows.
  Estimate channel_viscosity() const;
  // In cells of bin x bin sites.
  Fields fields(Marks solid, int bin) const;

 private:
  Estimate mean(const std::function<double(std::int64_t frame)>& measure) const;

  Schedule schedule_;
  View<std::uint8_t, 4> states_;
  std::span<std::int64_t> pushes_;
  int width_ = static_cast<int>(states_.extent(3));
  int height_ = static_cast<int>(states_.extent(2));
  std::vector<Totals> totals_;
};

}  // namespace reprise::lattice_gas
