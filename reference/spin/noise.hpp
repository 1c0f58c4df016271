// The noises' random stream. Each draw gives the exact means of a noise over the two halves of a
// step, so a run and its halved() see one realisation.
#pragma once

#include <array>
#include <cmath>
#include <numbers>

#include "reference/spin/model.hpp"
#include "reference/support/philox.hpp"

namespace reprise::spin {

inline Philox philox_of(const Ensemble& ensemble) {
  return {static_cast<std::uint32_t>(ensemble.seed),
          static_cast<std::uint32_t>(ensemble.seed >> 32)};
}

// Draw 0 starts a noise. The later ones are its steps, or a telegraph's waits.
inline Draw counter_of(std::int64_t member, std::int64_t realisation, std::size_t noise,
                       std::uint64_t draw) {
  return {static_cast<std::uint32_t>(realisation), static_cast<std::uint32_t>(member),
          static_cast<std::uint32_t>(draw), static_cast<std::uint32_t>(draw >> 32 | noise << 24)};
}

inline double uniform_of(std::uint32_t word) {
  return (word + 0.5) * 0x1p-32;
}

// By Box and Muller's method.
inline std::array<double, 2> normal_pair(std::uint32_t first, std::uint32_t second) {
  const Complex pair = std::polar(std::sqrt(-2 * std::log(uniform_of(first))),
                                  static_cast<std::int32_t>(second) * (std::numbers::pi * 0x1p-31));
  return {pair.real(), pair.imag()};
}

// The time that each of a draw's two means is over.
inline double cell_of(const Model& model) {
  return model.step * model.ensemble.draw_steps / 2;
}

inline double typical_value(const Model& model, const Inputs& inputs, std::int64_t member,
                            std::size_t which) {
  const double size = inputs.noises[member * model.ensemble.noises.size() + which].size;
  return model.ensemble.noises[which] == NoiseKind::white ? std::sqrt(size / model.step) : size;
}

// A noise's value in this step, of those that share a draw.
template <class Real>
Real value_in_step(const Ensemble& ensemble, int step, const std::array<Real, 2>& halves) {
  return ensemble.draw_steps == 1 ? (halves[0] + halves[1]) / 2
                                  : halves[2 * step / ensemble.draw_steps];
}

// An Ornstein-Uhlenbeck process over a cell that is r correlation times long:
//   x' = e^-r x + sigma sqrt(1 - e^-2r) Z1
//   mean = (x + x') tanh(r/2) / r + sigma sqrt(2 / r (1 - tanh(r/2) / (r/2))) Z2
class OrnsteinUhlenbeck {
 public:
  OrnsteinUhlenbeck(const Noise& noise, double cell) {
    const double r = cell / noise.time;
    loss_ = std::expm1(-r);
    kick_ = noise.size * std::sqrt(-std::expm1(-2 * r));
    ends_ = std::tanh(r / 2) / r;
    // 1 - tanh(u) / u cancels for a small u. By Lambert's continued fraction it is c / (1 + c).
    double c = 0;
    for (int odd = 23; odd > 1 && r < 2; odd -= 2) c = r * r / 4 / (odd + c);
    spread_ = noise.size * std::sqrt(2 / r * (r < 2 ? c / (1 + c) : 1 - 2 * ends_));
  }

  // Moves `value` over the cell, and returns its mean there.
  template <class Real>
  Real advance(Real& value, const std::array<Real, 2>& normals) const {
    const Real before = value;
    value += loss_ * value + kick_ * normals[0];
    return ends_ * (before + value) + spread_ * normals[1];
  }

 private:
  double loss_;
  double kick_;
  double ends_;
  double spread_;
};

// One noise of one realisation.
class NoisePath {
 public:
  NoisePath(const Model& model, const Inputs& inputs, std::int64_t member, std::int64_t realisation,
            std::size_t which)
      : philox_(philox_of(model.ensemble)),
        member_(member),
        realisation_(realisation),
        which_(which),
        kind_(model.ensemble.noises[which]),
        noise_(inputs.noises[member * model.ensemble.noises.size() + which]),
        cell_(cell_of(model)),
        process_(noise_, cell_) {
    const Draw words = draw();
    if (kind_ == NoiseKind::ou) value_ = noise_.size * normal_pair(words[0], words[1])[0];
    if (kind_ != NoiseKind::telegraph) return;
    value_ = words[1] >> 31 == 0 ? noise_.size : -noise_.size;
    wait_ = wait_of(words);
  }

  std::array<double, 2> next_halves() {
    if (kind_ == NoiseKind::telegraph) return {telegraph_mean(), telegraph_mean()};
    const Draw words = draw();
    const std::array normals = normal_pair(words[0], words[1]);
    if (kind_ == NoiseKind::ou) {
      return {process_.advance(value_, normals),
              process_.advance(value_, normal_pair(words[2], words[3]))};
    }
    // White noise's mean has the variance S / cell.
    const double deviation = std::sqrt(noise_.size / cell_);
    return {deviation * normals[0], deviation * normals[1]};
  }

 private:
  Draw draw() { return philox_(counter_of(member_, realisation_, which_, draws_++)); }

  // It flips at the rate 1 / (2 time).
  double wait_of(const Draw& words) const {
    return -2 * noise_.time / cell_ * std::log(uniform_of(words[0]));
  }

  double telegraph_mean() {
    double mean = 0;
    double rest = 1;
    for (; wait_ < rest; wait_ = wait_of(draw())) {
      mean += value_ * wait_;
      rest -= wait_;
      value_ = -value_;
    }
    wait_ -= rest;
    return mean + value_ * rest;
  }

  Philox philox_;
  std::int64_t member_;
  std::int64_t realisation_;
  std::size_t which_;
  NoiseKind kind_;
  Noise noise_;
  double cell_;
  OrnsteinUhlenbeck process_;
  std::uint64_t draws_ = 0;
  double value_ = 0;
  double wait_ = 0;  // Until a telegraph's next flip, in cells.
};

// All noises of one realisation, a step at a time.
class NoiseStream {
 public:
  NoiseStream(const Model& model, const Inputs& inputs, std::int64_t member,
              std::int64_t realisation)
      : ensemble_(model.ensemble), halves_(ensemble_.noises.size()) {
    paths_.reserve(halves_.size());
    for (std::size_t i = 0; i < halves_.size(); ++i)
      paths_.emplace_back(model, inputs, member, realisation, i);
  }

  void start_step() {
    step_ = (step_ + 1) % ensemble_.draw_steps;
    for (std::size_t i = 0; step_ == 0 && i < paths_.size(); ++i)
      halves_[i] = paths_[i].next_halves();
  }

  double value(std::size_t which) const { return value_in_step(ensemble_, step_, halves_[which]); }

 private:
  const Ensemble& ensemble_;
  std::vector<std::array<double, 2>> halves_;
  std::vector<NoisePath> paths_;
  int step_ = -1;  // Of those that share a draw.
};

}  // namespace reprise::spin
