// Takes a condensate through its stages, and records them.
#include <cmath>
#include <cstring>

#include "harness/workloads/gpe/setup.hpp"
#include "reference/gpe/serial.hpp"
#include "reference/support/scalar.hpp"

namespace reprise::harness::dipolar {
namespace {

using std::int64_t;

// Steps between looks at mu. A converged run still takes its last ones, so that a check of the late
// steps has something to check.
constexpr int64_t look_stride = 20;
// mu is also still for a moment where it turns.
constexpr int64_t calm_looks_needed = 2;

template <class T>
class Evolver : public Stepper {
 public:
  Evolver(const Setup& setup, Bindings bindings)
      : Stepper(setup.schedule.total()),
        setup_(setup),
        bindings_(std::move(bindings)),
        condensate_(setup.model) {}

  void initialise() override {
    for (const auto& [name, view] : bindings_.outputs) std::memset(view.data, 0, view.spec.bytes());
    std::ranges::copy(bindings_.inputs.at("start").values<T>(), psi_);
    done_ = calm_looks_ = 0;
    mu_ = 0;
    norm_ = condensate_.normalise(psi_);
    record_stages();
  }

  void advance(int64_t count) override {
    const gpe::Schedule& schedule = setup_.schedule;
    for (; count > 0; --count) {
      ++done_;
      const bool is_held = has_converged() && done_ <= steps() - look_stride;
      if (!is_held && std::isfinite(norm_)) {
        condensate_.step(psi_, schedule.at(done_));
        if (!is_complex_v<T> || ends_a_stage()) norm_ = condensate_.normalise(psi_);
      }
      const int64_t since_ramp = done_ - schedule.end_of(1);
      if (since_ramp > 0 && setup_.tolerance && since_ramp % look_stride == 0) look_at_mu();
      if (since_ramp > 0 && squares_ != nullptr && since_ramp % setup_.record_stride == 0)
        squares_[since_ramp / setup_.record_stride - 1] = gpe::squares_of(setup_.model, psi_);
      if (ends_a_stage()) record_stages();
    }
  }

  void finish() override {}

  Arrays save() override {
    Arrays saved{{"counts", Array::of<int64_t>({2}, {done_, calm_looks_})},
                 {"decay", Array::of<double>({2}, {norm_, mu_})}};
    for (const auto& [name, view] : bindings_.outputs) saved.emplace(name, Array::copy_of(view));
    return saved;
  }

  void load(const Arrays& saved) override {
    const auto counts = saved.at("counts").values<int64_t>();
    const auto decay = saved.at("decay").values<double>();
    std::tie(done_, calm_looks_, norm_, mu_) = std::tie(counts[0], counts[1], decay[0], decay[1]);
    for (const auto& [name, view] : bindings_.outputs)
      bindings_.copy(view.data, saved.at(name).data(), view.spec.bytes());
  }

  std::optional<double> work_done() const override {
    if (!has_converged()) return std::nullopt;
    return static_cast<double>(std::min(steps(), *converged_at_ + look_stride));
  }

 private:
  bool has_converged() const { return converged_at_ != nullptr && *converged_at_ > 0; }

  bool ends_a_stage() const {
    const gpe::Schedule& schedule = setup_.schedule;
    return done_ == schedule.end_of(1) || done_ == schedule.end_of(2) || done_ == steps();
  }

  // A step shrinks the state by exp(-mu tau), which gives mu for nothing.
  void look_at_mu() {
    if (has_converged()) return;
    const double tau = setup_.model.time_step;
    const double mu = -std::log(norm_) / tau;
    const bool is_calm = std::abs(mu - mu_) <= *setup_.tolerance * std::abs(mu) * look_stride * tau;
    calm_looks_ = is_calm ? calm_looks_ + 1 : 0;
    mu_ = mu;
    if (calm_looks_ == calm_looks_needed) *converged_at_ = done_;
  }

  // A stage of no steps ends together with the one before it.
  void record_stages() {
    const Row now{norm_, condensate_.integrals(psi_)};
    for (int row = 0; row < rows; ++row) {
      if (setup_.schedule.end_of(row) != done_) continue;
      data_of<Row>(bindings_.outputs, "stages")[row] = now;
      if (auto* density = data_of<double>(bindings_.outputs, density_output(row)))
        std::transform(psi_, psi_ + setup_.model.points(), density,
                       [](T value) { return std::norm(value); });
    }
  }

  const Setup& setup_;
  Bindings bindings_;
  reference::Condensate<T> condensate_;
  T* psi_ = data_of<T>(bindings_.outputs, "psi");
  gpe::Squares* squares_ = data_of<gpe::Squares>(bindings_.outputs, "squares");
  int64_t* converged_at_ = data_of<int64_t>(bindings_.outputs, "converged_at");
  int64_t done_ = 0;
  int64_t calm_looks_ = 0;
  double norm_ = 1;
  double mu_ = 0;
};

}  // namespace

std::unique_ptr<Runner> make_evolver(const Setup& setup, const Bindings& bindings) {
  if (setup.is_real_time) return std::make_unique<Evolver<std::complex<double>>>(setup, bindings);
  return std::make_unique<Evolver<double>>(setup, bindings);
}

}  // namespace reprise::harness::dipolar
