// Which gates each step of a second-order Trotter evolution applies, and when it is measured.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <utility>
#include <vector>

namespace reprise::tebd {

struct Stage {
  double dt = 0;
  std::int64_t steps = 0;
};

// One set of bonds that share no site. A chain has two: bonds from even sites, and from odd ones.
// A square lattice has four: across from even and odd x, then down from even and odd y.
struct Layer {
  int bonds = 0;
  int stage = 0;
  bool half = false;  // Of the step dt.

  // Tables of gates hold each stage's half step and then its whole one.
  int gate() const { return 2 * stage + (half ? 0 : 1); }
};

class Schedule {
 public:
  Schedule(std::vector<Stage> stages, std::int64_t measure_every)
      : stages_(std::move(stages)), measure_every_(measure_every) {
    if (measure_every < 1) throw std::invalid_argument("measure_every must be at least 1");
    for (const Stage& stage : stages_) steps_ += stage.steps;
  }

  const std::vector<Stage>& stages() const { return stages_; }
  std::int64_t steps() const { return steps_; }

  // The start, every `measure_every` steps, and the end.
  bool measured_after(std::int64_t done) const {
    return done % measure_every_ == 0 || done == steps_;
  }
  std::int64_t row_after(std::int64_t done) const {
    return (done + measure_every_ - 1) / measure_every_;
  }
  std::int64_t rows() const { return row_after(steps_) + 1; }

  double time_of_row(std::int64_t row) const {
    const auto [stage, into] = locate(row + 1 == rows() ? steps_ : row * measure_every_);
    double time = 0;
    for (int earlier = 0; earlier < stage; ++earlier)
      time += duration(stages_[earlier].steps, earlier);
    return into == 0 ? time : time + duration(into, stage);
  }

  // Even bonds by dt/2, odd bonds by dt, and even bonds by dt/2. The halves of two steps merge
  // unless a measurement or a new dt comes between them.
  std::vector<Layer> chain_layers(std::int64_t step) const {
    const auto [stage, into] = locate(step);
    std::vector<Layer> layers{{0, stage, into == 0 || measured_after(step)}, {1, stage, false}};
    if (into + 1 == stages_[stage].steps || measured_after(step + 1))
      layers.push_back({0, stage, true});
    return layers;
  }

  // The four layers by dt/2, and then again in reverse.
  std::vector<Layer> square_layers(std::int64_t step) const {
    std::vector<Layer> layers(8);
    for (int i = 0; i < 8; ++i) layers[i] = {i < 4 ? i : 7 - i, locate(step).first, true};
    return layers;
  }

 private:
  double duration(std::int64_t steps, int stage) const {
    return static_cast<double>(steps) * stages_[stage].dt;
  }

  // The stage of a step, and how far into that stage it is.
  std::pair<int, std::int64_t> locate(std::int64_t step) const {
    int stage = 0;
    for (; stage < std::ssize(stages_) && step >= stages_[stage].steps; ++stage)
      step -= stages_[stage].steps;
    return {stage, step};
  }

  std::vector<Stage> stages_;
  std::int64_t measure_every_;
  std::int64_t steps_ = 0;
};

}  // namespace reprise::tebd
