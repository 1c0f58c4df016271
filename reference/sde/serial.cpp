#include "reference/sde/serial.hpp"

#include <numeric>

#include "reference/jit/evaluator.hpp"
#include "reference/sde/bundles.hpp"
#include "reference/sde/noise.hpp"

namespace reprise::reference {
namespace {

using namespace sde;
using std::int64_t;

// Paths of one member, which advance together so that every loop is vectorised.
template <class Real>
class Bundle {
 public:
  static constexpr int most = jit::block_size;

  Bundle(const System& system, const Ensemble& ensemble, const Inputs& inputs,
         std::span<const int64_t> paths)
      : system_(system),
        constants_(inputs.constants + paths[0] / ensemble.paths * system.constants(),
                   system.constants()),
        paths_(paths),
        count_(static_cast<int>(paths.size())),
        drift_(system.drift, system.variables + 2),
        noise_(system.noise, system.variables + 2) {
    drift_.bind(constants_);
    noise_.bind(constants_);
    omega_ = constants_[0];
    for (int i = 0; i < count_; ++i) {
      for (int k = 0; k < system.variables; ++k) {
        const double start = inputs.start[k * ensemble.count() + paths[i]];
        if (k == 0 && system.period > 0)
          offsets_[i] = system.period * std::rint(start / system.period);
        y_[k][i] = static_cast<Real>(k == 0 ? start - offsets_[i] : start);
        if (system.is_compensated(k)) dropped_[k][i] = static_cast<Real>(start - y_[k][i]);
      }
      const double phase = inputs.start[system.variables * ensemble.count() + paths[i]];
      cosines_[i] = std::cos(phase);
      sines_[i] = std::sin(phase);
      states_[i] = xorshift_seed(philox_, static_cast<std::uint32_t>(paths[i]));
    }
  }

  double value(int variable, int i) const {
    return y_[variable][i] + (variable == 0 ? offsets_[i] : 0) + dropped_[variable][i];
  }

  void step(int64_t number) {
    if (number % 4 == 0) draw(number / 4);
    if (number % steps_between_wraps == 0 && system_.period > 0) wrap();
    const auto now = static_cast<double>(number);
    const auto dt = static_cast<Real>(system_.dt);
    const auto root = static_cast<Real>(std::sqrt(system_.dt));
    const bool corrects = system_.method == Method::srk2;
    evaluate(noise_, y_, now, corrects ? now + 1 : now);
    evaluate(drift_, y_, now, now);
    for (int k = 0; k < system_.variables; ++k) {
      const Real* b = noise_.result(k);
      const Block& z = normals_[k][number % 4];
      std::copy_n(drift_.result(k), count_, slopes_[k].begin());
      for (int i = 0; i < count_; ++i) moves_[k][i] = dt * slopes_[k][i] + b[i] * root * z[i];
      if (system_.method != Method::milstein) continue;
      const Real* db = noise_.result(system_.variables + k);
      // Where a square root is 0, it has no slope.
      for (int i = 0; i < count_; ++i)
        moves_[k][i] += (b[i] == 0 ? 0 : b[i] * db[i]) * dt / 2 * (z[i] * z[i] - 1);
    }
    if (corrects) correct(now + 1);
    for (int k = 0; k < system_.variables; ++k) move(k);
  }

 private:
  using Block = std::array<Real, jit::block_size>;
  using State = std::array<Block, max_variables>;

  // SRK2's second stage.
  void correct(double step) {
    for (int k = 0; k < system_.variables; ++k) {
      for (int i = 0; i < count_; ++i) next_[k][i] = y_[k][i] + moves_[k][i];
    }
    evaluate(drift_, next_, step, step);
    const auto half_dt = static_cast<Real>(system_.dt) / 2;
    for (int k = 0; k < system_.variables; ++k) {
      const Real* later = drift_.result(k);
      for (int i = 0; i < count_; ++i) moves_[k][i] += half_dt * (later[i] - slopes_[k][i]);
    }
  }

  void move(int k) {
    if (!system_.is_compensated(k)) {
      for (int i = 0; i < count_; ++i) y_[k][i] += moves_[k][i];
      return;
    }
    for (int i = 0; i < count_; ++i) {
      const Real whole = moves_[k][i] + dropped_[k][i];
      const Real sum = y_[k][i] + whole;
      dropped_[k][i] = whole - (sum - y_[k][i]);
      y_[k][i] = sum;
    }
  }

  void draw(int64_t group) {
    for (int k = 0; k < system_.variables; ++k) {
      for (int i = 0; system_.is_noisy(k) && i < count_; ++i) {
        std::uint32_t& state = states_[i];
        const auto normals = normals_of<Real>(
            system_.generator == Generator::xorshift
                ? Draw{xorshift(state), xorshift(state), xorshift(state), xorshift(state)}
                : philox_({static_cast<std::uint32_t>(paths_[i]), static_cast<std::uint32_t>(group),
                           static_cast<std::uint32_t>(k), 0}));
        for (int use = 0; use < 4; ++use) normals_[k][use][i] = normals[use];
      }
    }
    for (int use = 0; use < 4; ++use) correlate(use);
  }

  // From the last row up, as each needs those before it unmixed.
  void correlate(int use) {
    for (int row = static_cast<int>(system_.correlated.size()) - 1; row > 0; --row) {
      Block sum{};
      for (int column = 0; column <= row; ++column) {
        const auto weight = static_cast<Real>(constants_[system_.factor_constant(row, column)]);
        const Block& z = normals_[system_.correlated[column]][use];
        for (int i = 0; i < count_; ++i) sum[i] = std::fma(weight, z[i], sum[i]);
      }
      normals_[system_.correlated[row]][use] = sum;
    }
  }

  void wrap() {
    for (int i = 0; i < count_; ++i) {
      const double turned = system_.period * std::rint(y_[0][i] / system_.period);
      y_[0][i] = static_cast<Real>(y_[0][i] - turned);
      offsets_[i] += turned;
    }
  }

  // With the mean of the time, and of the drive, after two numbers of steps.
  void evaluate(jit::Evaluator<Real>& evaluator, const State& state, double from, double to) {
    const double time = (from + to) / 2 * system_.dt;
    std::fill_n(times_.begin(), count_, static_cast<Real>(time));
    if (is_driven_) {
      const double size = std::cos(omega_ * (to - from) / 2 * system_.dt);
      const double cosine = size * std::cos(omega_ * time);
      const double sine = size * std::sin(omega_ * time);
      for (int i = 0; i < count_; ++i)
        drives_[i] = static_cast<Real>(cosine * cosines_[i] - sine * sines_[i]);
    }
    std::array<const Real*, max_variables + 2> columns{};
    for (int k = 0; k < system_.variables; ++k) columns[k] = state[k].data();
    columns[system_.time_scalar()] = times_.data();
    columns[system_.drive_scalar()] = drives_.data();
    evaluator.run(columns, count_);
  }

  const System& system_;
  std::span<const double> constants_;
  std::span<const int64_t> paths_;
  int count_;
  jit::Evaluator<Real> drift_;
  jit::Evaluator<Real> noise_;
  Philox philox_ = philox_for(system_.seed);
  bool is_driven_ = system_.is_driven();
  double omega_ = 0;
  State y_{};
  State dropped_{};
  State moves_{};
  State next_{};
  State slopes_{};
  Block times_{};
  Block drives_{};
  std::array<std::array<Block, 4>, max_variables> normals_{};
  std::array<double, jit::block_size> offsets_{};
  std::array<double, jit::block_size> cosines_{};  // Of the drive's phase.
  std::array<double, jit::block_size> sines_{};
  std::array<std::uint32_t, jit::block_size> states_{};
};

}  // namespace

void PathSolver::operator()(const Inputs& inputs, const Outputs& outputs,
                            const Progress& progress) const {
  std::vector<int64_t> all(ensemble_.count());
  std::iota(all.begin(), all.end(), int64_t{0});
  follow(inputs, outputs, all, progress);
}

void PathSolver::follow(const Inputs& inputs, const Outputs& outputs,
                        std::span<const int64_t> chosen, const Progress& progress) const {
  follow_paths(system_, ensemble_, inputs, outputs, chosen, progress);
}

void follow_paths(const System& system, const Ensemble& ensemble, const Inputs& inputs,
                  const Outputs& outputs, std::span<const int64_t> chosen,
                  const Progress& progress) {
  (system.drift.precision == jit::Precision::f32
       ? follow_bundles<Bundle<float>>
       : follow_bundles<Bundle<double>>)(system, ensemble, inputs, outputs, chosen, progress);
}

}  // namespace reprise::reference
