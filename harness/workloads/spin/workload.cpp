#include "harness/workloads/spin/setup.hpp"
#include "reference/spin/serial.hpp"

namespace reprise::harness::spin_adapter {

extern "C" void reprise_define(Workload& workload) {
  workload.summary =
      "Spin-1/2 and spin-1 in a field of formulas, waveforms and noise, parallel in time";
  workload.paper =
      "Tritt et al., Comput. Phys. Commun. 287, 108701 (2023), doi:10.1016/j.cpc.2023.108701";
  workload.cases<Params, Setup>();
  workload.inputs = {start, constants, pieces, noises};
  workload.outputs = {
      final_state,
      states,
      propagators,
      final_moments,
      moments,
      {"times.npy, projections.npy", "Each state's time, and its <Jx>, <Jy> and <Jz>"},
      {"projections.csv, projection_errors.npy",
       "Under noise those are means: with their standard errors"},
      {"sweep.csv", "Each member's swept values and final projections"},
      {"projections.svg, sweep.svg", "Their plots, against time and against the swept values"}};
  workload.observables = {
      {"jz", "<Jz> at the end; jx and jy likewise. Under noise, their means. Not in a sweep"},
      {"step_error",
       "The largest of any member's final state, or under noise of any mean, estimated by halving "
       "the step"}};
  workload.also_shown = {"jx", "jy", "step_error"};
  workload.porting = {.outputs = {{"final_state", "After exactly `duration`, by any method"}}};
  // The tag says whether it uses the paper's exponential.
  workload.implementations = {
      serial("reference", "With the quickest exponential").tagged(false),
      serial("paper-serial", "With the paper's exponential").tagged(true),
      serial("simd", "The quickest exponential, with an interval in each lane of a vector")
          .tagged(false),
      on_gpu("tuned", "Quaternions or a short series, and a scan over the propagators")
          .tagged(false),
      paper_design("paper",
                   "A thread for each interval, the paper's exponential, and states on the host")
          .tagged(true)};
  const auto with = [](auto evolve, auto evolve_noisy, bool is_papers) {
    return [=](const Setup& setup, const Bindings& bindings) {
      return make_reporting_runner(std::bind_front(
          setup.model.has_noise() ? evolve_noisy : evolve, setup.model_for(is_papers),
          inputs_of(bindings), members_of(bindings.units), outputs_of(bindings)));
    };
  };
  workload.bind("reference", with(reference::evolve_spins, reference::evolve_ensembles, false));
  workload.bind("paper-serial", with(reference::evolve_spins, reference::evolve_ensembles, true));
  workload.bind("simd",
                with(reference::simd::evolve_spins, reference::simd::evolve_ensembles, false));
}

}  // namespace reprise::harness::spin_adapter
