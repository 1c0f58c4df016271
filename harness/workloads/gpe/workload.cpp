#include "harness/core/support/installation.hpp"
#include "harness/workloads/gpe/fftw.hpp"
#include "harness/workloads/gpe/setup.hpp"

namespace reprise::harness::gpe_adapter {
namespace {

class Evolution : public Stepper {
 public:
  Evolution(const Setup& setup, const Bindings& bindings, std::unique_ptr<gpe::Evolver> evolver)
      : Stepper(setup.schedule.total(), bindings), evolver_(std::move(evolver)) {
    keep_numbers("counts", {&saved_.done, &saved_.calm_looks, &saved_.converged_at});
    keep_numbers("decay", {&saved_.norm, &saved_.mu});
    keep_outputs();
  }

  void finish() override {
    const std::int64_t step = evolver_->converged_at();
    if (converged_at.is_in(bindings_))
      bindings_.copy(converged_at(bindings_).data(), &step, sizeof step);
  }
  std::optional<double> work_done() const override {
    if (evolver_->converged_at() == 0) return std::nullopt;
    return static_cast<double>(evolver_->steps_taken());
  }

 private:
  void start() override {
    const ArrayView& first = first_psi.in(bindings_);
    bindings_.copy(psi.in(bindings_).data, first.data, first.spec.bytes());
    evolver_->start();
  }
  void take_steps(std::int64_t /*first*/, std::int64_t count) override { evolver_->advance(count); }
  void before_saving() override { saved_ = evolver_->status(); }
  void after_loading(const Arrays& /*state*/) override {
    evolver_->resume(saved_);
    done_ = saved_.done;
  }

  std::unique_ptr<gpe::Evolver> evolver_;
  gpe::Status saved_;
};

void plan_fftw(const Setup& setup, Plan& plan) {
  const Path module = part_path("harness/workloads/gpe/gpe-fftw.so");
  if (!std::filesystem::exists(module)) {
    plan.unsupported =
        "only a checkout that is built with FFTW has it. Without it, speedups over the CPU can be "
        "too large";
    return;
  }
  plan.set_up = [&setup, module](const Bindings& bindings) {
    gpe::FourierMaker fftw;
    Module(module).find<decltype(reprise_fftw)>("reprise_fftw")(setup.is_timed, fftw);
    return make_evolution<reference::CondensateRun>(setup, bindings, fftw);
  };
}

}  // namespace

std::unique_ptr<Runner> make_stepper(const Setup& setup, const Bindings& bindings,
                                     std::unique_ptr<gpe::Evolver> evolver) {
  return std::make_unique<Evolution>(setup, bindings, std::move(evolver));
}

extern "C" void reprise_define(Workload& workload) {
  workload.summary = "A dipolar condensate, by split-step Crank-Nicolson";
  workload.paper = "Loncar et al., Comput. Phys. Commun. 200 (2016) 406";
  workload.cases<Params, Setup>();
  workload.inputs = {first_psi};
  workload.outputs = {psi,
                      stages,
                      squares,
                      converged_at,
                      {"stages.txt, rms.txt, dyna.txt", "The same three as tables"},
                      {"density*", "The final density, its projections, sections and pictures"}};
  workload.observables = {
      {"mu", "The chemical potential after the last stage"},
      {"energy", "For each atom. In real time it leaves out the flow, as mu does"},
      {"rms_r", "The size; rms_x, rms_y and rms_z are its parts"},
      {"central_density", "|psi|^2 at the origin"},
      {"conserved_energy", "In real time, the energy with the flow"},
      {"mu_with_flow", "The same for mu"},
      {"converged_at", "With tolerance, the step at which mu came to rest"}};
  workload.implementations = {
      serial("reference",
             "Eigen's FFT in vector lanes, and Thomas's algorithm on 32 lines at a time"),
      peer("fftw", Processor::cpu, "The same with FFTW's transforms"),
      on_gpu("tuned", "cuFFT in place, and one pass for each axis, solved in registers"),
      paper_design("paper", "A kernel for each operation, and a thread for each line").witness(3)};
  workload.bind("reference", [](const Setup& setup, const Bindings& bindings) {
    return make_evolution<reference::CondensateRun>(setup, bindings);
  });
  workload.bind("fftw", plan_fftw);
  workload.porting = {.outputs = {{"psi", "The final state, normalised by Simpson's rule"}},
                      .sizes = {"npas", "nrun"}};
  workload.also_shown = {"energy", "conserved_energy", "rms_r", "converged_at"};
}

}  // namespace reprise::harness::gpe_adapter
