// One path, one step at a time. Januszewski and Kostur's paper gives the methods.
#include "reference/jit/evaluator.hpp"
#include "reference/sde/noise.hpp"
#include "reference/sde/serial.hpp"

namespace reprise::reference::plain {
namespace {

using namespace sde;
using std::int64_t;

// One variable's normal numbers for four steps.
template <class Real>
std::array<Real, 4> draw(const System& system, std::uint32_t path, int64_t step,
                         std::uint32_t variable, std::uint32_t& state) {
  if (system.generator == Generator::xorshift)
    return normals_of<Real>({xorshift(state), xorshift(state), xorshift(state), xorshift(state)});
  return normals_of<Real>(
      philox_for(system.seed)({path, static_cast<std::uint32_t>(step / 4), variable, 0}));
}

// z = L z', where L L^T is the correlation matrix.
template <class Real>
std::vector<Real> correlate(const System& system, std::span<const double> constants,
                            const std::vector<Real>& independent) {
  std::vector<Real> z = independent;
  for (int row = 0; row < std::ssize(system.correlated); ++row) {
    Real sum = 0;
    for (int column = 0; column <= row; ++column) {
      const auto weight = static_cast<Real>(constants[system.factor_constant(row, column)]);
      sum = std::fma(weight, independent[system.correlated[column]], sum);
    }
    z[system.correlated[row]] = sum;
  }
  return z;
}

template <class Real>
std::vector<double> follow(const System& system, const Ensemble& ensemble, const Inputs& inputs,
                           int64_t path) {
  using Values = std::vector<Real>;
  const int n = system.variables;
  const std::span constants(inputs.constants + path / ensemble.paths * system.constants(),
                            system.constants());
  const double omega = constants[0];
  const double phase = inputs.start[n * ensemble.count() + path];

  // A formula's results at y. The time, and the drive cos(omega t + phase), are the means of their
  // values after two numbers of steps.
  const auto evaluate = [&](const jit::Program& program, Values y, int64_t from, int64_t to) {
    const double t = static_cast<double>(from + to) / 2 * system.dt;
    const double size = std::cos(omega * static_cast<double>(to - from) / 2 * system.dt);
    const double cosine = size * std::cos(omega * t);
    const double sine = size * std::sin(omega * t);
    y.push_back(static_cast<Real>(t));
    y.push_back(static_cast<Real>(cosine * std::cos(phase) - sine * std::sin(phase)));
    std::vector<const Real*> columns(y.size());
    std::ranges::transform(y, columns.begin(), [](const Real& value) { return &value; });
    jit::Evaluator<Real> evaluator(program, n + 2);
    evaluator.bind(constants);
    evaluator.run(columns, 1);
    Values results(program.results.size());
    for (int k = 0; k < std::ssize(results); ++k) results[k] = *evaluator.result(k);
    return results;
  };

  // A variable is y, plus the whole periods that were taken off it, plus what rounding dropped.
  Values y(n);
  Values dropped(n);
  std::vector<double> offset(n);
  for (int k = 0; k < n; ++k) {
    const double start = inputs.start[k * ensemble.count() + path];
    if (k == 0 && system.period > 0) offset[0] = system.period * std::rint(start / system.period);
    y[k] = static_cast<Real>(start - offset[k]);
    if (system.is_compensated(k)) dropped[k] = static_cast<Real>(start - y[k]);
  }

  const auto dt = static_cast<Real>(system.dt);
  const auto root = static_cast<Real>(std::sqrt(system.dt));
  const bool is_srk2 = system.method == Method::srk2;
  std::uint32_t state = xorshift_seed(philox_for(system.seed), static_cast<std::uint32_t>(path));
  std::vector<std::array<Real, 4>> normals(n);
  for (int64_t step = 0; step < ensemble.steps; ++step) {
    if (system.period > 0 && step % steps_between_wraps == 0) {
      const double turned = system.period * std::rint(y[0] / system.period);
      y[0] = static_cast<Real>(y[0] - turned);
      offset[0] += turned;
    }
    const Values f = evaluate(system.drift, y, step, step);
    const Values b = evaluate(system.noise, y, step, is_srk2 ? step + 1 : step);
    Values independent(n);
    for (int k = 0; k < n; ++k) {
      if (step % 4 == 0 && system.is_noisy(k))
        normals[k] = draw<Real>(system, static_cast<std::uint32_t>(path), step, k, state);
      independent[k] = normals[k][step % 4];
    }
    const Values mixed = correlate(system, constants, independent);
    Values dy(n);
    Values predicted(n);
    for (int k = 0; k < n; ++k) {
      const Real z = mixed[k];
      // Euler: dy = f(y, t) dt + b sqrt(dt) z
      dy[k] = dt * f[k] + b[k] * root * z;
      // Milstein: dy += b b' (z^2 - 1) dt / 2. Where a square root is 0, it has no slope.
      if (system.method == Method::milstein)
        dy[k] += (b[k] == 0 ? 0 : b[k] * b[n + k]) * dt / 2 * (z * z - 1);
      predicted[k] = y[k] + dy[k];
    }
    if (is_srk2) {
      // SRK2: dy += (f(y + dy, t + dt) - f(y, t)) dt / 2
      const Values later = evaluate(system.drift, predicted, step + 1, step + 1);
      for (int k = 0; k < n; ++k) dy[k] += dt / 2 * (later[k] - f[k]);
    }
    // y += dy, by Kahan's sum where FP32 needs it
    for (int k = 0; k < n; ++k) {
      const Real whole = dy[k] + dropped[k];
      const Real sum = y[k] + whole;
      if (system.is_compensated(k)) dropped[k] = whole - (sum - y[k]);
      y[k] = sum;
    }
  }
  std::vector<double> last(n);
  for (int k = 0; k < n; ++k) last[k] = y[k] + offset[k] + dropped[k];
  return last;
}

}  // namespace

std::vector<double> follow_path(const System& system, const Ensemble& ensemble,
                                const Inputs& inputs, int64_t path) {
  return (system.drift.precision == jit::Precision::f32
              ? follow<float>
              : follow<double>)(system, ensemble, inputs, path);
}

}  // namespace reprise::reference::plain
