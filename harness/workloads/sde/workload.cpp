#include "harness/workloads/sde/kuramoto.hpp"
#include "harness/workloads/sde/paths.hpp"
#include "reference/sde/kuramoto.hpp"
#include "reference/sde/serial.hpp"
#include "reference/sde/simd.hpp"

namespace reprise::harness::sde_adapter {

extern "C" void reprise_define(Workload& workload) {
  workload.summary =
      "Stochastic equations: Josephson junctions, Kuramoto's model, or your own formulas";
  workload.paper =
      "Januszewski and Kostur, Comput. Phys. Commun. 181, 183 (2010), "
      "doi:10.1016/j.cpc.2009.09.009";
  workload.parameters = parameters_of<Params>();
  workload.prepare = [](const Request& request) {
    return Params(request).model == "kuramoto" ? Problem::of<Population>(request)
                                               : Problem::of<Paths>(request);
  };
  workload.inputs = {starts, constants, frequencies};
  workload.outputs = {
      last,
      early,
      settled,
      probed,
      moments,
      phases,
      field,
      histogram,
      {"scan.csv", "Each point's drift and diffusion, passage time or order, with standard errors"},
      {"passage_times.npy", "With stop_when, ([points,] paths); infinity if a path did not stop"},
      {"sample_paths.npy, sample_times.npy", "(variables, [points,] sample_paths, times)"},
      {"histogram_x.csv",
       "If bins is set: the density at the end. Likewise v, y, z and passage_time"},
      {"scan.svg", "Its plot, such as a junction's voltage against its current"},
      {"sample_paths.svg, histograms.svg", "Plots of the sample paths and the histograms"},
      {"moments.svg, order.svg", "The frames against time"}};
  workload.observables = {
      {"drift", "The first variable's mean velocity after the warm-up: a junction's voltage"},
      {"diffusion", "The variance of that displacement, over twice the time"},
      {"mean_x", "At the end; variance_x, and the other variables, likewise"},
      {"passage_time",
       "With stop_when, the mean time at which paths stop; passage_variance likewise"},
      {"passed", "The share of the paths that have stopped"},
      {"order", "For kuramoto, the mean of r after the warm-up"}};
  workload.also_shown = {"diffusion", "order", "passage_time", "passed", "mean_x", "variance_x"};
  workload.porting = {.outputs = {estimate}, .estimates = {{estimate.name, 0.05}}};
  workload.implementations = {
      serial("reference", "256 paths at a time, in the case's precision and with its generator"),
      serial("simd", "A path or an oscillator in each lane of a vector, with polynomial sines"),
      on_gpu("tuned",
             "A path in registers, four steps to a Philox call, and a drive by recurrence"),
      paper_design("paper", "Xorshift, blocks of 64, and 100 steps in a launch")};
  for (const bool is_simd : {false, true}) {
    const char* name = is_simd ? "simd" : "reference";
    workload.bind(name, [=](const Paths& setup, const Bindings& bindings) {
      // A sample is scattered over all pages, whose first use would be taken for its own time.
      for (const auto* output : {&early, &settled, &probed, &last}) {
        const std::span<double> values = (*output)(bindings);
        for (std::int64_t row = 0; row < std::ssize(values); row += setup.ensemble.count()) {
          for (std::int64_t i = 0; bindings.units.is_sample() && i < bindings.units.size(); ++i)
            values[row + bindings.units[i]] = 0;
        }
      }
      return make_reporting_runner(std::bind_front(
          is_simd ? reference::simd::follow_paths : reference::follow_paths, setup.system,
          setup.ensemble, inputs_of(bindings), outputs_of(bindings), paths_of(bindings.units)));
    });
    workload.bind(name, [=](const Population& setup, const Bindings& bindings) {
      return with_type<float, double>(setup.dtype, [&]<class Real>(Real) {
        using Solver = reference::KuramotoSolver;
        const auto arrays = oscillators_of<Real>(bindings);
        const std::shared_ptr<Solver> solver =
            is_simd ? reference::simd::make_kuramoto_solver(setup.kuramoto(), arrays)
                    : reference::make_kuramoto_solver(setup.kuramoto(), arrays);
        return make_stepper(setup, bindings,
                            {std::bind_front(&Solver::advance, solver),
                             std::bind_front(reference::count_phases<Real>, setup.kuramoto(),
                                             arrays.phases, setup.bins, setup.histogram_stride()),
                             std::bind_front(&Solver::measure, solver)});
      });
    });
  }
}

}  // namespace reprise::harness::sde_adapter
