#include "harness/workloads/gpe/evolver.hpp"

#include <cmath>

#include "harness/core/workload/state.hpp"

namespace reprise::harness::gpe_adapter {
namespace {

using std::int64_t;

// Steps between looks at mu. A converged run still takes its last ones, so that a check of the late
// steps has something to check.
constexpr int64_t look_stride = 20;
// mu is also still for a moment where it turns.
constexpr int64_t calm_looks_needed = 2;

// The engine runs freely between stops, at which something is recorded. They depend on the step's
// number alone, so a run has the same bits however it is split.
class Evolver : public Stepper {
 public:
  Evolver(const Setup& setup, Bindings bindings, std::unique_ptr<Engine> engine)
      : Stepper(setup.schedule.total()),
        setup_(setup),
        bindings_(std::move(bindings)),
        engine_(std::move(engine)) {}

  void initialise() override {
    const ArrayView& start = bindings_.inputs.at("start");
    bindings_.copy(bindings_.outputs.at("psi").data, start.data, start.spec.bytes());
    done_ = calm_looks_ = converged_at_ = 0;
    mu_ = 0;
    engine_->normalise(&latest_->norm);
    record_stages();
  }

  void advance(int64_t count) override {
    for (const int64_t end = done_ + count; done_ < end;) {
      const bool is_held = has_converged() && done_ < steps() - look_stride;
      const int64_t stop = std::min(end, next_stop());
      if (!is_held && std::isfinite(norm_)) engine_->advance(done_, stop - done_);
      done_ = stop;

      const bool records = squares_ != nullptr && is_at_multiple_of(setup_.record_stride);
      const bool looks = is_looking() && is_at_multiple_of(look_stride);
      if (!is_held && (ends_a_stage() || looks || (records && !setup_.is_real_time)))
        engine_->normalise(&latest_->norm);
      if (looks) look_at_mu();
      if (records) engine_->write_squares(squares_ + since_ramp() / setup_.record_stride - 1);
      if (ends_a_stage()) record_stages();
    }
  }

  void finish() override {
    if (auto* output = data_of<int64_t>(bindings_.outputs, "converged_at"))
      bindings_.copy(output, &converged_at_, sizeof converged_at_);
  }

  // In imaginary time, psi is normalised only at a stop.
  Arrays save() override {
    fetch_norm();
    Arrays saved = download(bindings_, bindings_.outputs);
    saved.emplace("counts", Array::of<int64_t>({3}, {done_, calm_looks_, converged_at_}));
    saved.emplace("decay", Array::of<double>({2}, {norm_, mu_}));
    return saved;
  }

  void load(const Arrays& saved) override {
    const auto counts = saved.at("counts").values<int64_t>();
    const auto decay = saved.at("decay").values<double>();
    std::tie(done_, calm_looks_, converged_at_) = std::tie(counts[0], counts[1], counts[2]);
    std::tie(norm_, mu_) = std::tie(decay[0], decay[1]);
    bindings_.copy(&latest_->norm, &norm_, sizeof norm_);
    upload(bindings_, saved, bindings_.outputs);
  }

  std::optional<double> work_done() const override {
    if (!has_converged()) return std::nullopt;
    return static_cast<double>(std::min(steps(), converged_at_ + look_stride));
  }

 private:
  bool has_converged() const { return converged_at_ > 0; }
  bool is_looking() const { return setup_.tolerance && !has_converged() && std::isfinite(norm_); }
  int64_t since_ramp() const { return done_ - setup_.schedule.end_of(1); }
  bool is_at_multiple_of(int64_t stride) const {
    return since_ramp() > 0 && since_ramp() % stride == 0;
  }

  bool ends_a_stage() const {
    return since_ramp() == 0 || done_ == setup_.schedule.end_of(2) || done_ == steps();
  }

  int64_t next_stop() const {
    if (since_ramp() < 0) return setup_.schedule.end_of(1);
    int64_t stop = steps();
    const auto consider = [&](int64_t step) { stop = step > done_ ? std::min(stop, step) : stop; };
    const auto next_multiple = [&](int64_t stride) {
      return done_ + stride - since_ramp() % stride;
    };
    consider(setup_.schedule.end_of(2));
    if (squares_ != nullptr) consider(next_multiple(setup_.record_stride));
    if (is_looking()) consider(next_multiple(look_stride));
    if (has_converged()) consider(steps() - look_stride);
    return stop;
  }

  void fetch_norm() { bindings_.copy(&norm_, &latest_->norm, sizeof norm_); }

  // A step shrinks the state by exp(-mu tau), which gives mu for nothing.
  void look_at_mu() {
    fetch_norm();
    const double tau = setup_.model.time_step;
    const double mu = -std::log(norm_) / tau;
    const bool is_calm = std::abs(mu - mu_) <= *setup_.tolerance * std::abs(mu) * look_stride * tau;
    calm_looks_ = is_calm ? calm_looks_ + 1 : 0;
    mu_ = mu;
    if (calm_looks_ == calm_looks_needed) converged_at_ = done_;
  }

  // A stage of no steps ends together with the one before it.
  void record_stages() {
    engine_->write_integrals(&latest_->integrals);
    fetch_norm();
    for (int row = 0; row < rows; ++row) {
      if (setup_.schedule.end_of(row) != done_) continue;
      bindings_.copy(data_of<Row>(bindings_.outputs, "stages") + row, latest_, sizeof(Row));
      if (auto* density = data_of<double>(bindings_.outputs, density_output(row)))
        engine_->write_density(density);
    }
  }

  const Setup& setup_;
  Bindings bindings_;
  std::unique_ptr<Engine> engine_;
  Row* latest_ = static_cast<Row*>(bindings_.scratch(sizeof(Row)));  // In the engine's memory.
  gpe::Squares* squares_ = data_of<gpe::Squares>(bindings_.outputs, "squares");
  int64_t done_ = 0;
  int64_t calm_looks_ = 0;
  int64_t converged_at_ = 0;
  double norm_ = 1;  // As last fetched. Once it has overflowed, further steps are skipped.
  double mu_ = 0;
};

}  // namespace

std::unique_ptr<Runner> make_evolver(const Setup& setup, const Bindings& bindings,
                                     std::unique_ptr<Engine> engine) {
  return std::make_unique<Evolver>(setup, bindings, std::move(engine));
}

}  // namespace reprise::harness::gpe_adapter
