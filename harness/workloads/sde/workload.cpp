#include "harness/workloads/sde/setup.hpp"

namespace reprise::harness {

Workload sde_workload() {
  return {
      .name = "sde",
      .summary =
          "Stochastic equations: Josephson junctions, Kuramoto's model, or your own formulas",
      .paper =
          "Januszewski and Kostur, Comput. Phys. Commun. 181, 183 (2010), "
          "doi:10.1016/j.cpc.2009.09.009",
      .parameters = sde_adapter::parameters(),
      .inputs = {{"start",
                  "(variables + 1, points, paths); the last is the drive's phase. Or the "
                  "oscillators' phases"},
                 {"constants",
                  "(points, names): omega and the formulas' numbers by first use; or K and D"},
                 {"frequencies", "Of the oscillators, if they are set"}},
      .outputs = {{"final", "(variables, [points,] paths), not wrapped"},
                  {"early", "The same after 8 steps"},
                  {"settled", "The first variable after the warm-up"},
                  {"probed", "The same, about an eighth of the measured steps later"},
                  {"moments",
                   "([points,] frames + 1, variables, 2): means and variances. Also moments.csv"},
                  {"phases", "For kuramoto, in place of those: the last, from -pi to pi"},
                  {"field", "The mean of exp(i x) after each step. order.csv has each frame's"},
                  {"histogram", "([points,] frames + 1, bins): counts of the phases"},
                  {"scan.csv", "Each point's drift and diffusion, or order, with standard errors"}},
      .observables =
          {{"drift", "The first variable's mean velocity after the warm-up: a junction's voltage"},
           {"diffusion", "The variance of that displacement, over twice the time"},
           {"mean_x", "At the end; variance_x, and the other variables, likewise"},
           {"order", "For kuramoto, the mean of r after the warm-up"}},
      .implementations =
          {{"reference", Role::reference, Processor::cpu, false,
            "256 paths at a time, in the case's precision and with its generator"},
           {.name = "tuned",
            .summary =
                "A path in registers, four steps to a Philox call, and a drive by recurrence"},
           {.name = "paper",
            .from_paper = true,
            .summary = "Xorshift, blocks of 64, and 100 steps in a launch"}},
      .prepare =
          [](Parameters& parameters, std::uint64_t seed) {
            return (parameters.text("model") == "kuramoto"
                        ? sde_adapter::prepare_kuramoto
                        : sde_adapter::prepare_paths)(parameters, seed);
          },
      .porting = {.outputs = {{"estimate",
                               "For each point of a scan, the drift; for kuramoto, the order"}},
                  .estimates = {{"estimate", 0.05}}},
      .also_shown = {"diffusion", "order", "mean_x", "variance_x"}};
}

}  // namespace reprise::harness

void reprise_define(reprise::harness::Workload& workload) {
  workload = reprise::harness::sde_workload();
}
