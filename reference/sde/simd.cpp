#include "reference/sde/simd.hpp"

#include "reference/jit/pack_evaluator.hpp"
#include "reference/sde/bundles.hpp"
#include "reference/sde/pack_noise.hpp"
#include "reference/sde/serial.hpp"
#include "reference/support/splitmix.hpp"
#include "reference/support/threads.hpp"

namespace reprise::reference::simd {
namespace {

using namespace sde;
using std::int64_t;

// plain.cpp has the formulas. Spare lanes repeat the last path.
template <class Real>
class PackBundle {
 public:
  static constexpr int most = jit::block_packs * lanes<Real>;

  PackBundle(const System& system, const Ensemble& ensemble, const Inputs& inputs,
             std::span<const int64_t> paths)
      : system_(system),
        constants_(inputs.constants + paths[0] / ensemble.paths * system.constants(),
                   system.constants()),
        packs_(static_cast<int>(paths.size() + lanes<Real> - 1) / lanes<Real>),
        noise_(system.noise, columns(y_, noise_time_, is_srk2_ ? mean_drive_ : drive_),
               jit::Sums::fused),
        drift_(system.drift, columns(y_, time_, drive_), jit::Sums::fused),
        later_(system.drift, columns(predicted_, time_, drive_), jit::Sums::fused) {
    for (jit::PackEvaluator<Real>* one : {&noise_, &drift_, &later_}) one->bind(constants_);
    omega_ = constants_[0];
    const Philox philox = philox_for(system.seed);
    for (int i = 0; i < packs_ * lanes<Real>; ++i) {
      const int64_t path = paths[std::min<int64_t>(i, std::ssize(paths) - 1)];
      for (int k = 0; k < system.variables; ++k) {
        const double start = inputs.start[k * ensemble.count() + path];
        if (k == 0 && system.period > 0)
          offsets_[i] = system.period * std::rint(start / system.period);
        at(y_[k], i) = static_cast<Real>(k == 0 ? start - offsets_[i] : start);
        if (system.is_compensated(k)) at(dropped_[k], i) = static_cast<Real>(start - at(y_[k], i));
      }
      if (is_driven_) {
        const double phase = inputs.start[system.variables * ensemble.count() + path];
        at(cosines_, i) = static_cast<Real>(std::cos(phase));
        at(sines_, i) = static_cast<Real>(std::sin(phase));
      }
      const auto number = static_cast<std::uint32_t>(path);
      streams_[i / lanes<std::uint32_t>][i % lanes<std::uint32_t>] =
          system.generator == Generator::xorshift ? xorshift_seed(philox, number) : number;
    }
    set_clock(0);
  }

  double value(int variable, int i) const {
    return at(y_[variable], i) + (variable == 0 ? offsets_[i] : 0) + at(dropped_[variable], i);
  }

  void step(int64_t number) {
    if (number % 4 == 0) draw(static_cast<std::uint32_t>(number / 4));
    if (number % steps_between_wraps == 0 && system_.period > 0) wrap();
    if (is_noise_timed_) set_noise_clock(static_cast<double>(number));
    noise_.run(packs_);
    drift_.run(packs_);
    for (int k = 0; k < system_.variables; ++k) predict(k, normals_[k][number % 4]);
    set_clock(number + 1);
    if (is_srk2_) later_.run(packs_);
    for (int k = 0; k < system_.variables; ++k) complete(k);
  }

  void nudge(int k, double size, double share, bool is_outwards) {
    for (int p = 0; p < packs_; ++p) {
      const P larger = pack_abs(y_[k][p]) > Real(size) ? pack_abs(y_[k][p]) : broadcast(Real(size));
      const P push = Real(share) * (is_outwards ? (y_[k][p] < 0 ? -larger : larger) : larger);
      // A path that has stopped is rounded no more.
      y_[k][p] += system_.has_clock ? (y_[system_.variables - 1][p] > 0 ? P{} : push) : push;
    }
  }

 private:
  using P = Pack<Real>;
  using Block = jit::PackBlock<Real>;
  using State = std::array<Block, max_variables>;

  static Real& at(Block& block, int i) { return reinterpret_cast<Real*>(block.data())[i]; }
  static Real at(const Block& block, int i) { return block[i / lanes<Real>][i % lanes<Real>]; }

  std::vector<const Block*> columns(const State& state, const Block& time,
                                    const Block& drive) const {
    std::vector<const Block*> all(system_.variables + 2, &time);
    for (int k = 0; k < system_.variables; ++k) all[k] = &state[k];
    all.back() = &drive;
    return all;
  }

  void set_drive(Block& drive, double cosine, double sine) {
    for (int p = 0; p < packs_; ++p) drive[p] = Real(cosine) * cosines_[p] - Real(sine) * sines_[p];
  }

  // Steps come in turn, from 0.
  void set_clock(int64_t number) {
    const auto step = static_cast<double>(number);
    if (uses_time_) time_.fill(broadcast(static_cast<Real>(step * system_.dt)));
    if (!is_driven_) return;
    const int64_t lane = number % lanes<double>;
    if (lane == 0)
      turns_ = direction_everywhere(omega_ * ((step + lane_numbers<double>()) * system_.dt));
    set_drive(drive_, turns_.cosine[lane], turns_.sine[lane]);
  }

  // SRK2's noise has the means of the time and of the drive at a step's two ends.
  void set_noise_clock(double step) {
    const double time = (is_srk2_ ? step + 0.5 : step) * system_.dt;
    noise_time_.fill(broadcast(static_cast<Real>(time)));
    if (!is_srk2_ || !is_driven_) return;
    const double size = std::cos(omega_ / 2 * system_.dt);
    set_drive(mean_drive_, size * std::cos(omega_ * time), size * std::sin(omega_ * time));
  }

  void draw(std::uint32_t group) {
    constexpr int parts = packs_per_words<Real>;
    const int words = (packs_ + parts - 1) / parts;
    for (int k = 0; k < system_.variables; ++k) {
      for (int w = 0; is_noisy_[k] && w < words; w += 2) {
        std::array<PackDraw, 2> draws;
        if (system_.generator == Generator::xorshift) {
          for (int i = 0; i < 2; ++i) {
            for (Words& word : draws[i]) word = xorshift(streams_[w + i]);
          }
        } else {
          draws = pack_philox(system_.seed, {streams_[w], streams_[w + 1]},
                              {group, static_cast<std::uint32_t>(k), 0});
        }
        for (int i = 0; i < 2 * parts; ++i) {
          const std::array normals = pack_normals<Real>(draws[i / parts], i % parts);
          for (int use = 0; use < 4; ++use) normals_[k][use][w * parts + i] = normals[use];
        }
      }
    }
    for (int row = static_cast<int>(system_.correlated.size()) - 1; row > 0; --row) correlate(row);
  }

  // The rows before it are still independent.
  void correlate(int row) {
    const int packs = packs_;
    std::array<Block, 4>& own = normals_[system_.correlated[row]];
    for (int column = row; column >= 0; --column) {
      const auto weight = static_cast<Real>(constants_[system_.factor_constant(row, column)]);
      const std::array<Block, 4>& other = normals_[system_.correlated[column]];
      for (int use = 0; use < 4; ++use) {
        for (int p = 0; p < packs; ++p)
          own[use][p] = weight * other[use][p] + (column == row ? P{} : own[use][p]);
      }
    }
  }

  void wrap() {
    for (int i = 0; i < packs_ * lanes<Real>; ++i) {
      const double turned = system_.period * std::rint(at(y_[0], i) / system_.period);
      at(y_[0], i) = static_cast<Real>(at(y_[0], i) - turned);
      offsets_[i] += turned;
    }
  }

  void predict(int k, const Block& z) {
    const Block& f = drift_.result(k);
    const Block& b = noise_.result(k);
    const Real dt = dt_;
    const Real root = root_dt_;
    const int packs = packs_;
    if (is_srk2_) {
      // Half of the first slope's move is left out, as the second slope will replace it.
      for (int p = 0; p < packs; ++p) {
        const P kick = is_noisy_[k] ? b[p] * root * z[p] : P{};
        predicted_[k][p] = y_[k][p] + (dt * f[p] + kick);
        moves_[k][p] = dt / 2 * f[p] + kick;
      }
      return;
    }
    for (int p = 0; p < packs; ++p) moves_[k][p] = dt * f[p] + b[p] * root * z[p];
    if (system_.method != Method::milstein) return;
    const Block& db = noise_.result(system_.variables + k);
    for (int p = 0; p < packs; ++p)
      moves_[k][p] += (b[p] == 0 ? P{} : b[p] * db[p]) * dt / 2 * (z[p] * z[p] - 1);
  }

  void complete(int k) {
    const Block& later = later_.result(k);
    const Real half_dt = dt_ / 2;
    const int packs = packs_;
    const auto move = [&, is_srk2 = is_srk2_](int p) {
      return is_srk2 ? moves_[k][p] + half_dt * later[p] : moves_[k][p];
    };
    if (!system_.is_compensated(k)) {
      for (int p = 0; p < packs; ++p) y_[k][p] += move(p);
      return;
    }
    for (int p = 0; p < packs; ++p) {
      const P whole = move(p) + dropped_[k][p];
      const P sum = y_[k][p] + whole;
      dropped_[k][p] = whole - (sum - y_[k][p]);
      y_[k][p] = sum;
    }
  }

  std::array<bool, max_variables> noisy_variables() const {
    std::array<bool, max_variables> noisy{};
    for (int k = 0; k < system_.variables; ++k) noisy[k] = system_.is_noisy(k);
    return noisy;
  }

  State y_{};
  State dropped_{};
  State moves_{};
  State predicted_{};
  Block time_{};
  Block drive_{};
  Block noise_time_{};
  Block mean_drive_{};
  Block cosines_{};  // Of the drive's phase.
  Block sines_{};
  Direction<Pack<double>> turns_{};  // Of omega t, in this step and the next few.
  std::array<std::array<Block, 4>, max_variables> normals_{};
  // The xorshift's states, or Philox's first counters.
  std::array<Words, jit::block_packs / packs_per_words<Real>> streams_{};
  std::array<double, most> offsets_{};
  const System& system_;
  std::span<const double> constants_;
  int packs_;
  Real dt_ = static_cast<Real>(system_.dt);
  Real root_dt_ = static_cast<Real>(std::sqrt(system_.dt));
  double omega_ = 0;
  bool is_srk2_ = system_.method == Method::srk2;
  bool is_driven_ = system_.is_driven();
  bool uses_time_ = system_.uses_time();
  bool is_noise_timed_ = system_.noise.uses_scalar(system_.time_scalar()) ||
                         system_.noise.uses_scalar(system_.drive_scalar());
  std::array<bool, max_variables> is_noisy_ = noisy_variables();
  jit::PackEvaluator<Real> noise_;
  jit::PackEvaluator<Real> drift_;
  jit::PackEvaluator<Real> later_;
};

template <class Real>
std::vector<double> trace_as(const System& system, const Ensemble& ensemble, const Inputs& inputs,
                             std::span<const int64_t> paths) {
  const int64_t times = ensemble.frames + 1;
  std::vector<double> states(system.variables * paths.size() * times);
  const auto runs = runs_of(ensemble, paths, 4 * lanes<Real>);
  parallel_for(std::ssize(runs), [&](int64_t run) {
    PackBundle<Real> bundle(system, ensemble, inputs, runs[run]);
    const int64_t first = runs[run].data() - paths.data();
    for (int64_t frame = 0, step = 0; frame < times; ++frame) {
      while (step < ensemble.step_of(frame)) bundle.step(step++);
      for (int k = 0; k < system.variables; ++k) {
        for (int i = 0; i < std::ssize(runs[run]); ++i)
          states[(k * std::ssize(paths) + first + i) * times + frame] = bundle.value(k, i);
      }
    }
  });
  return states;
}

template <class Real>
std::vector<double> twins_as(const System& system, const Ensemble& ensemble, const Inputs& inputs,
                             std::span<const int64_t> paths, int64_t steps, const Nudge& nudge) {
  constexpr int64_t steps_between_looks = 8;
  std::vector<double> farthest(paths.size());
  const auto runs = runs_of(ensemble, paths, 4 * lanes<Real>);
  parallel_for(std::ssize(runs), [&](int64_t run) {
    PackBundle<Real> bundle(system, ensemble, inputs, runs[run]);
    PackBundle<Real> twin(system, ensemble, inputs, runs[run]);
    double* own = &farthest[runs[run].data() - paths.data()];
    for (int64_t step = 0; step < steps; ++step) {
      const std::uint64_t signs =
          nudge.way == Nudge::Way::random ? SplitMix(nudge.seed).bits(step) : 0;
      // Any nudge to a clock would stop the twin, and so excuse every path.
      for (int k = 0; k < system.variables - (system.has_clock ? 1 : 0); ++k) {
        twin.nudge(k, nudge.sizes[k], (signs >> k & 1) == 0 ? nudge.share : -nudge.share,
                   nudge.way == Nudge::Way::outwards);
      }
      bundle.step(step);
      twin.step(step);
      if ((steps - 1 - step) % steps_between_looks != 0) continue;
      for (int k = 0; k < system.variables; ++k) {
        for (int i = 0; i < std::ssize(runs[run]); ++i) {
          const double gap = std::abs(twin.value(k, i) - bundle.value(k, i)) / nudge.sizes[k];
          own[i] = std::isnan(gap) ? INFINITY : std::max(own[i], gap);
        }
      }
    }
  });
  return farthest;
}

}  // namespace

void follow_paths(const System& system, const Ensemble& ensemble, const Inputs& inputs,
                  const Outputs& outputs, std::span<const int64_t> chosen,
                  const Progress& progress) {
  (system.drift.precision == jit::Precision::f32
       ? follow_bundles<PackBundle<float>>
       : follow_bundles<PackBundle<double>>)(system, ensemble, inputs, outputs, chosen, progress);
}

std::vector<double> trace_paths(const System& system, const Ensemble& ensemble,
                                const Inputs& inputs, std::span<const int64_t> paths) {
  return (system.drift.precision == jit::Precision::f32
              ? trace_as<float>
              : trace_as<double>)(system, ensemble, inputs, paths);
}

std::vector<double> farthest_twins(const System& system, const Ensemble& ensemble,
                                   const Inputs& inputs, std::span<const int64_t> paths,
                                   int64_t steps, const Nudge& nudge) {
  return (system.drift.precision == jit::Precision::f32
              ? twins_as<float>
              : twins_as<double>)(system, ensemble, inputs, paths, steps, nudge);
}

}  // namespace reprise::reference::simd
