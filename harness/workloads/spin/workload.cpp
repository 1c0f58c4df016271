#include "harness/workloads/spin/setup.hpp"
#include "reference/spin/serial.hpp"

namespace reprise::harness {
namespace spin_adapter {
namespace {

using std::int64_t;

// The least that a step costs: one product of two quaternions.
constexpr double step_flops = 28;

void run_serially(const spin::Model& model, const Bindings& bindings, const Progress& progress) {
  const Units& units = bindings.units;
  const spin::Inputs inputs = inputs_of(bindings.inputs);
  const spin::Outputs outputs = outputs_of(bindings.outputs);
  for (int64_t i = 0; i < units.size(); ++i) {
    const auto report = [&](double done) {
      progress((static_cast<double>(i) + done) / static_cast<double>(units.size()));
    };
    reference::evolve_spin(model, inputs, units[i], outputs, report);
    report(1);
  }
}

class Evolution : public Problem {
 public:
  explicit Evolution(Setup setup) : setup_(std::move(setup)) {}

  Specs input_specs() const override { return setup_.input_specs(); }
  Arrays make_inputs() override { return setup_.make_inputs(); }
  Division division() const override {
    return {Division::Kind::units, setup_.sweep.members(), "members"};
  }

  Plan plan(const Implementation& implementation) const override {
    const auto steps = static_cast<double>(setup_.model.steps() * setup_.sweep.members());
    const Specs outputs = setup_.output_specs();
    Plan plan{.outputs = outputs,
              .work = {steps, "steps/s", {{resource::fp64, step_flops * steps}}},
              .synchronises = implementation.from_paper,
              .repeatable = true,
              .set_up = [this, implementation](const Bindings& bindings) {
                return make_reporting_runner(
                    std::bind_front(run_serially, setup_.model_for(implementation), bindings));
              }};
    if constexpr (built_with_cuda) {
      if (implementation.processor == Processor::gpu) {
        plan.set_up = std::bind_front(set_up_gpu, std::cref(setup_), implementation);
        plan.working_bytes = gpu_working_bytes(setup_, implementation);
      }
    }
    if (implementation.name == "paper-serial" &&
        setup_.model_for(implementation).uses_lie_trotter == setup_.model.uses_lie_trotter)
      plan.unsupported = "with this exponential it is the reference";
    return plan;
  }

  Verdict judge(const Evidence& evidence) const override { return judge_.ours(evidence); }
  Review review(const Specimen& specimen) override {
    return review_step(setup_, specimen,
                       [](const Setup& variant) { return std::make_unique<Evolution>(variant); });
  }

  std::map<std::string, std::string> tables(const Arrays& /*inputs*/,
                                            const Arrays& outputs) const override {
    return files_of(setup_, outputs);
  }

  Specs port_outputs() const override {
    return {{"final_state", setup_.output_specs().at("final_state")}};
  }
  Verdict judge_port(const Evidence& evidence, std::optional<DType> precision) const override {
    return judge_.port(evidence, roundoff_of(precision.value_or(DType::f64)));
  }

 private:
  Setup setup_;
  mutable Judge judge_{setup_};
};

}  // namespace
}  // namespace spin_adapter

Workload spin_workload() {
  return {
      .name = "spin",
      .summary = "Spin-1/2 and spin-1 in a field given by formulas or waveforms, parallel in time",
      .paper =
          "Tritt et al., Comput. Phys. Commun. 287, 108701 (2023), doi:10.1016/j.cpc.2023.108701",
      .parameters = spin_adapter::parameters(),
      .inputs = {{"start", "The state at start_time"},
                 {"constants",
                  "(members, names): the formulas' numbers, in the order of first use"},
                 {"pieces", "With waveforms, rows of a start time and a cubic's four terms"}},
      .outputs = {{"final_state",
                   "After exactly `duration`. A sweep adds a first axis to each output"},
                  {"states", "At the start and after each output_step"},
                  {"propagators", "From each of those states to the next"},
                  {"times.npy, projections.npy", "Each state's time, and its <Jx>, <Jy> and <Jz>"},
                  {"sweep.csv", "Each member's swept values and final projections"}},
      .observables = {{"jz", "<Jz> at the end; jx and jy likewise. Not in a sweep"},
                      {"step_error",
                       "The largest of any member's final state, estimated by halving the step"}},
      .implementations =
          {{"reference", Role::reference, Processor::cpu, false, "With the quickest exponential"},
           {"paper-serial", Role::reference, Processor::cpu, false, "With the paper's exponential"},
           {.name = "tuned",
            .summary = "Quaternions or a short series, and a scan over the propagators"},
           {.name = "paper",
            .from_paper = true,
            .summary =
                "A thread for each interval, the paper's exponential, and states on the host"}},
      .prepare =
          [](Parameters& parameters, std::uint64_t /*seed*/) {
            return std::make_unique<spin_adapter::Evolution>(spin_adapter::Setup(parameters));
          },
      .porting = {.outputs = {{"final_state", "After exactly `duration`, by any method"}}},
      .also_shown = {"jx", "jy", "step_error"}};
}

}  // namespace reprise::harness

void reprise_define(reprise::harness::Workload& workload) {
  workload = reprise::harness::spin_workload();
}
