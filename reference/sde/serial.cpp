#include "reference/sde/serial.hpp"

#include <numeric>

#include "reference/jit/evaluator.hpp"
#include "reference/sde/noise.hpp"

namespace reprise::reference {
namespace {

using namespace sde;
using std::int64_t;

constexpr int64_t steps_between_reports = 1 << 16;

// Paths of one member, which advance together so that every loop is vectorised.
template <class Real>
class Bundle {
 public:
  Bundle(const System& system, const Ensemble& ensemble, const Inputs& inputs,
         std::span<const int64_t> paths)
      : system_(system),
        paths_(paths),
        count_(static_cast<int>(paths.size())),
        drift_(system.drift, system.variables + 2),
        noise_(system.noise, system.variables + 2) {
    const std::span constants(inputs.constants + paths[0] / ensemble.paths * system.constants(),
                              system.constants());
    drift_.bind(constants);
    noise_.bind(constants);
    omega_ = constants[0];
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

// Welford's running mean and variance, of the `seen`-th value. The variance is over `seen`.
void add_to_moments(double* moments, double value, int64_t seen) {
  const auto count = static_cast<double>(seen);
  const double away = seen == 1 ? 0 : value - moments[0];
  moments[0] = seen == 1 ? value : moments[0] + away / count;
  moments[1] = seen == 1 ? 0 : (moments[1] + away * away / count) * (count - 1) / count;
}

// `seen` paths of the bundle's member came before it.
template <class Real>
void follow_bundle(const System& system, const Ensemble& ensemble, const Inputs& inputs,
                   std::span<const int64_t> paths, int64_t seen, const Outputs& outputs,
                   const std::function<void(double)>& progress) {
  Bundle<Real> bundle(system, ensemble, inputs, paths);
  const auto store = [&](double* array, int variables) {
    for (int k = 0; k < variables; ++k) {
      for (int i = 0; i < std::ssize(paths); ++i)
        array[k * ensemble.count() + paths[i]] = bundle.value(k, i);
    }
  };
  double* moments =
      outputs.moments + paths[0] / ensemble.paths * (ensemble.frames + 1) * system.variables * 2;
  for (int64_t step = 0, frame = 0; const int64_t stop : ensemble.stops()) {
    for (; step < stop; ++step) {
      bundle.step(step);
      if ((step + 1) % steps_between_reports == 0)
        progress(static_cast<double>(step) / static_cast<double>(ensemble.steps));
    }
    if (stop == ensemble.early_steps()) store(outputs.early, system.variables);
    if (stop == ensemble.warmup) store(outputs.settled, 1);
    if (stop == ensemble.probe && outputs.probed != nullptr) store(outputs.probed, 1);
    if (stop != ensemble.step_of(frame)) continue;
    for (int k = 0; k < system.variables; ++k, moments += 2) {
      for (int i = 0; i < std::ssize(paths); ++i)
        add_to_moments(moments, bundle.value(k, i), seen + i + 1);
    }
    ++frame;
  }
  store(outputs.last, system.variables);
}

}  // namespace

void PathSolver::operator()(const Inputs& inputs, const Outputs& outputs,
                            const Progress& progress) const {
  std::vector<int64_t> all(ensemble_.count());
  std::iota(all.begin(), all.end(), int64_t{0});
  follow(inputs, outputs, all, progress);
}

void PathSolver::follow(const Inputs& inputs, const Outputs& outputs,
                        std::span<const int64_t> chosen, const Progress& progress) const {
  const auto follow_as =
      system_.drift.precision == jit::Precision::f32 ? follow_bundle<float> : follow_bundle<double>;
  for (auto first = chosen.begin(); first != chosen.end();) {
    const int64_t origin = *first / ensemble_.paths * ensemble_.paths;
    const auto past =
        std::lower_bound(first, first + std::min<int64_t>(jit::block_size, chosen.end() - first),
                         origin + ensemble_.paths);
    const auto report = [&](double done) {
      if (!progress) return;
      progress(
          (static_cast<double>(first - chosen.begin()) + done * static_cast<double>(past - first)) /
          static_cast<double>(chosen.size()));
    };
    follow_as(system_, ensemble_, inputs, {first, past},
              first - std::ranges::lower_bound(chosen, origin), outputs, report);
    report(1);
    first = past;
  }
}

}  // namespace reprise::reference
