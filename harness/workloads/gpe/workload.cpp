#include <fftw3.h>

#include <cmath>

#include "harness/workloads/gpe/evolver.hpp"
#include "harness/workloads/gpe/keys.hpp"

namespace reprise::harness {
namespace gpe_adapter {
namespace {

// The least that a step can do: read and write psi once, and with dipoles a field too, which takes
// two real transforms.
Work work_of(const Setup& setup) {
  const auto steps = static_cast<double>(setup.schedule.total());
  const auto points = static_cast<double>(setup.model.points());
  const bool has_dipoles = setup.schedule.held.dipolar != 0 && setup.schedule.last.dipolar != 0;
  const double bytes =
      static_cast<double>(setup.state_spec().bytes()) + (has_dipoles ? points * sizeof(double) : 0);
  Work work{steps, "steps/s"};
  if (has_dipoles) work.demands[resource::fp64] = steps * 5 * points * std::log2(points);
  work.demands[resource::read] = work.demands[resource::write] = steps * bytes;
  return work;
}

class Evolution : public Problem {
 public:
  explicit Evolution(Setup setup) : setup_(std::move(setup)) {}

  Specs input_specs() const override { return {{"start", setup_.state_spec()}}; }
  Arrays make_inputs() override { return {{"start", setup_.make_start()}}; }
  Division division() const override {
    return {.kind = Division::Kind::steps,
            .count = setup_.schedule.total(),
            .noun = "steps",
            .window = window_of(setup_)};
  }

  Plan plan(const Implementation& implementation) const override {
    Plan plan{.outputs = setup_.output_specs(),
              .work = work_of(setup_),
              .repeatable = true,
              .set_up =
                  [this](const Bindings& bindings) {
                    return make_evolver(setup_, bindings, serial_engine(setup_, bindings));
                  },
              // Phi, its spectrum, and the kernel on half of that.
              .working_bytes = 2.5 * sizeof(double) * static_cast<double>(setup_.model.points())};
    if constexpr (built_with_cuda) {
      if (implementation.processor == Processor::gpu) plan_for_gpu(setup_, implementation, plan);
    }
    return plan;
  }

  Verdict judge(const Evidence& evidence) const override { return judge_run(setup_, evidence); }
  Review review(const Specimen& specimen) override {
    return review_run(setup_, specimen,
                      [](const Setup& variant) { return std::make_unique<Evolution>(variant); });
  }

  std::map<std::string, std::string> tables(const Arrays& /*inputs*/,
                                            const Arrays& outputs) const override {
    return files_of(setup_, outputs);
  }

  Specs port_outputs() const override { return {{"psi", setup_.state_spec()}}; }
  Arrays in_port_terms(const Arrays& /*inputs*/, const Arrays& outputs) const override {
    return {{"psi", outputs.at("psi")}};
  }
  Verdict judge_port(const Evidence& evidence, std::optional<DType> precision) const override {
    return {{compare_states(setup_, evidence, precision.value_or(DType::f64))}};
  }

 private:
  Setup setup_;
};

}  // namespace
}  // namespace gpe_adapter

Workload gpe_workload() {
  return {
      .name = "gpe",
      .summary = "A dipolar condensate, by split-step Crank-Nicolson",
      .paper = "Loncar et al., Comput. Phys. Commun. 200 (2016) 406",
      .parameters = gpe_adapter::parameters(),
      .inputs = {{"start", "psi, before it is normalised: real in imaginary time, else complex"}},
      .outputs = {{"psi", "The final state, normalised"},
                  {"stages", "The integrals at the start and after each stage"},
                  {"squares", "With outstpt: <x^2>, <y^2> and <z^2> against time"},
                  {"converged_at", "With tolerance: the step, or 0"},
                  {"stages.txt, rms.txt, dyna.txt", "The same three as tables"},
                  {"density*", "The final density, its projections, sections and pictures"}},
      .observables = {{"mu", "The chemical potential after the last stage"},
                      {"energy", "For each atom. In real time it leaves out the flow, as mu does"},
                      {"rms_r", "The size; rms_x, rms_y and rms_z are its parts"},
                      {"central_density", "|psi|^2 at the origin"},
                      {"conserved_energy", "In real time, the energy with the flow"},
                      {"mu_with_flow", "The same for mu"},
                      {"converged_at", "With tolerance, the step at which mu came to rest"}},
      .implementations = {{"reference", Role::reference, Processor::cpu, false,
                           "FFTW, and Thomas's algorithm on 32 lines at a time"},
                          {.name = "tuned",
                           .summary =
                               "cuFFT in place, and one pass for each axis, solved in registers"},
                          {.name = "paper",
                           .from_paper = true,
                           .summary = "A kernel for each operation, and a thread for each line"}},
      .prepare =
          [](Parameters& parameters, std::uint64_t /*seed*/) {
            if (!parameters.is_timed) fftw_set_timelimit(0);
            return std::make_unique<gpe_adapter::Evolution>(gpe_adapter::Setup(parameters));
          },
      .porting = {.outputs = {{"psi", "The final state, normalised by Simpson's rule"}},
                  .sizes = {"npas", "nrun"}},
      .also_shown = {"energy", "conserved_energy", "rms_r", "converged_at"}};
}

}  // namespace reprise::harness

void reprise_define(reprise::harness::Workload& workload) {
  workload = reprise::harness::gpe_workload();
}
