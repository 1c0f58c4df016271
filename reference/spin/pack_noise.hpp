// NoiseStream's fast form, with a realisation in each lane.
#pragma once

#include "reference/jit/pack_evaluator.hpp"
#include "reference/spin/noise.hpp"
#include "reference/support/pack_math.hpp"

namespace reprise::spin {

class PackNoise {
 public:
  using Reals = Pack<double>;

  static constexpr int width = lanes<double>;
  static constexpr int most_packs = 8;

  // Lanes past the last of these realisations repeat it.
  PackNoise(const Model& model, const Inputs& inputs, const Batch& some)
      : ensemble_(model.ensemble),
        philox_(philox_of(ensemble_)),
        some_(some),
        packs_((some.count + width - 1) / width),
        cell_(cell_of(model)) {
    for (std::size_t which = 0; which < ensemble_.noises.size(); ++which) {
      const Noise& noise = inputs.noises[some.member * ensemble_.noises.size() + which];
      Paths& own = noises_.emplace_back(Paths{.size = noise.size, .process = {noise, cell_}});
      if (ensemble_.noises[which] == NoiseKind::ou) {
        draw(which);
        for (int p = 0; p < packs_; ++p) own.values[p] = noise.size * normals(0, p)[0];
      }
      for (int i = 0; ensemble_.noises[which] == NoiseKind::telegraph && i < packs_ * width; ++i)
        own.telegraphs.emplace_back(model, inputs, some.member, realisation(i), which);
    }
  }

  // Writes each noise's values in the next step.
  void start_step(std::span<jit::PackBlock<double>> columns) {
    step_ = (step_ + 1) % ensemble_.draw_steps;
    draws_ += step_ == 0 ? 1 : 0;
    for (std::size_t which = 0; which < noises_.size(); ++which) {
      if (step_ == 0) make_halves(which);
      for (int p = 0; p < packs_; ++p)
        columns[which][p] = value_in_step(ensemble_, step_, noises_[which].halves[p]);
    }
  }

 private:
  struct Paths {
    std::array<std::array<Reals, 2>, most_packs> halves{};
    std::array<Reals, most_packs> values{};
    double size;
    OrnsteinUhlenbeck process;
    std::vector<NoisePath> telegraphs;  // Their flips are too few and uneven to share a vector.
  };

  std::int64_t realisation(int lane) const { return some_.first + std::min(lane, some_.count - 1); }

  void draw(std::size_t which) {
    const Philox philox = philox_;
    const Draw first = counter_of(some_.member, some_.first, which, draws_);
    const int count = packs_ * width;
    const int last = some_.count - 1;
    for (int i = 0; i < count; ++i) {
      const Draw words = philox({first[0] + std::min(i, last), first[1], first[2], first[3]});
      for (int k = 0; k < 4; ++k) words_[k][i] = words[k];
    }
  }

  // From the latest draw's words `word` and `word` + 1.
  [[gnu::always_inline]] std::array<Reals, 2> normals(int word, int pack) const {
    Reals uniform;
    Reals turn;
    for (int i = 0; i < width; ++i) {
      uniform[i] = uniform_of(words_[word][pack * width + i]);
      turn[i] = static_cast<std::int32_t>(words_[word + 1][pack * width + i]);
    }
    const Reals radius = pack_sqrt(-2 * pack_log(uniform));
    const auto [cosine, sine] = pack_direction(turn * (std::numbers::pi * 0x1p-31));
    return {radius * cosine, radius * sine};
  }

  void make_halves(std::size_t which) {
    Paths& own = noises_[which];
    for (int i = 0; NoisePath & path : own.telegraphs) {
      const std::array means = path.next_halves();
      for (const int half : {0, 1}) own.halves[i / width][half][i % width] = means[half];
      ++i;
    }
    if (ensemble_.noises[which] == NoiseKind::telegraph) return;
    draw(which);
    const double deviation = std::sqrt(own.size / cell_);
    for (int p = 0; p < packs_; ++p) {
      const std::array pair = normals(0, p);
      if (ensemble_.noises[which] == NoiseKind::white) {
        own.halves[p] = {deviation * pair[0], deviation * pair[1]};
      } else {
        own.halves[p] = {own.process.advance(own.values[p], pair),
                         own.process.advance(own.values[p], normals(2, p))};
      }
    }
  }

  const Ensemble& ensemble_;
  Philox philox_;
  Batch some_;
  int packs_;
  double cell_;
  std::vector<Paths> noises_;
  std::array<std::array<std::uint32_t, most_packs * width>, 4> words_{};
  std::uint64_t draws_ = 0;
  int step_ = -1;  // Of those that share a draw.
};

}  // namespace reprise::spin
