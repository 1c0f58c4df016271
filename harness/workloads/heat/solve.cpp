// The conductivity by the solver: its case, checks and observables.
#include <fmt/format.h>

#include <cctype>

#include "harness/core/agreement/warnings.hpp"
#include "harness/workloads/common/lattice.hpp"
#include "harness/workloads/heat/setup.hpp"

namespace reprise::harness::heat_adapter {
namespace {

// Of k, for sums of up to 2^31 terms in FP64, taken in parts.
constexpr double summing_error = 1e-11;

std::string name_of_k(int a, int b) {
  return a == b ? fmt::format("k_{}", axis_names[a])
                : fmt::format("k_{}{}", axis_names[a], axis_names[b]);
}

// The largest of `error(a, b)` over the tensor, with a not past b. NaN is larger than any.
Check check_tensor(const std::string& name, Against against, const heat::Medium& medium,
                   const Tolerance& tolerance, const std::function<double(int, int)>& error) {
  double worst = 0;
  std::string where;
  for (const int a : medium.axes) {
    for (const int b : medium.axes) {
      if (a > b || std::isnan(worst) || error(a, b) <= worst) continue;
      worst = error(a, b);
      where = name_of_k(a, b);
    }
  }
  return check_bound(name, against, worst, tolerance, where);
}

double share_of(double part, double whole) {
  return part == 0 ? 0 : part / whole;
}

}  // namespace

Solve::Solve(const Request& request)
    : BodySetup(request), medium(blame_input([&] { return heat::Medium(body, read_options()); })) {}

heat::SolverOptions Solve::read_options() {
  if (is_transient) throw InputError("method=solver needs mode=conductivity");
  refuse_unless("method=walk", walkers, steps, margin);
  if (given(finite_volume)) refuse_unless("method=walk", finite_volume);
  omit(finite_volume);
  heat::SolverOptions options;
  fall_back(tolerance, options.tolerance);
  fall_back(has_flux, true);
  options.tolerance = tolerance;
  if (!has(axes)) return options;
  options.axes = {};
  for (const unsigned char letter : axes) {
    if (std::string_view(", ;()[]").find(static_cast<char>(letter)) != std::string_view::npos)
      continue;
    const int axis = std::tolower(letter) - 'x';
    if (axis < 0 || axis >= body.box.dimensions) {
      throw InputError(fmt::format("axes must name some of {}, not '{:.100}'",
                                   body.box.dimensions == 2 ? "x and y" : "x, y and z", axes));
    }
    options.axes[axis] = true;
  }
  return options;
}

void Solve::declare(Problem& problem) const {
  const heat::Box& box = medium.box;
  const std::int64_t count = std::ssize(medium.axes);
  Shape shape = shape_of(box.dimensions, box.sides);
  problem.input(phases.shaped(shape), [this] { return make_phases(); });
  problem.side_inputs = [this] { return table_of_materials(); };
  shape.insert(shape.begin(), count);
  problem.outputs({tensor.shaped({count, count}), error_bounds.shaped({count}),
                   iterations.shaped({count}), steady_temperatures.shaped(shape)});
  shape.push_back(box.dimensions);
  if (has_flux) problem.outputs({fluxes.shaped(shape)});
  problem.diagnostic(iterations);
  problem.diagnostic(error_bounds);

  const auto voxels = static_cast<double>(box.voxels());
  problem.common.work = {
      voxels * static_cast<double>(count),
      "voxels/s",
      {{resource::read, voxels}, {resource::write, total_bytes(problem.common.outputs)}}};
  problem.has_floor = false;
  problem.common.repeatable = true;
  problem.common.working_bytes = heat::solver_bytes * voxels;

  problem.check([this](const Evidence& run, Verdict& verdict) { judge(run, verdict); });
  problem.compare([this](const Pairing& run, Verdict& verdict) {
    const heat::Solution got = solution_in(run.outputs);
    const heat::Solution expected = solution_in(run.expected);
    verdict.add(check_tensor(
        "k", Against::reference, medium, {1, 1, "the two bounds on its error"}, [&](int a, int b) {
          return share_of(std::abs(got.k[a][b] - expected.k[a][b]),
                          got.error(a, b) + expected.error(a, b) +
                              summing_error * std::sqrt(expected.k[a][a] * expected.k[b][b]));
        }));
  });
  problem.files = [this](const Arrays& /*inputs*/, const Arrays& outputs) {
    return files_of_fields(*this, outputs);
  };
  problem.port.refusal = "a port is given the walk; set method=walk";
}

std::unique_ptr<Runner> Solve::runner(const Bindings& bindings, Call call) const {
  return make_reporting_runner([=, this, call = std::move(call)](const Progress& progress) {
    const heat::Solution found = call(phases(bindings), fields_in(bindings), progress);
    std::vector<double> k;
    std::vector<double> bounds;
    std::vector<std::int32_t> taken;
    for (const int a : medium.axes) {
      for (const int b : medium.axes) k.push_back(found.k[a][b]);
      bounds.push_back(found.bound[a]);
      taken.push_back(found.iterations[a]);
    }
    const auto give = [&](auto output, const auto& values) {
      bindings.copy(output.data(), values.data(), static_cast<std::int64_t>(output.size_bytes()));
    };
    give(tensor(bindings), k);
    give(error_bounds(bindings), bounds);
    give(iterations(bindings), taken);
  });
}

heat::Solution Solve::solution_in(const Arrays& outputs) const {
  heat::Solution found;
  for (std::size_t i = 0, entry = 0; const int a : medium.axes) {
    for (const int b : medium.axes) found.k[a][b] = tensor(outputs)[entry++];
    found.bound[a] = error_bounds(outputs)[i];
    found.iterations[a] = iterations(outputs)[i++];
  }
  return found;
}

void Solve::judge(const Evidence& run, Verdict& verdict) const {
  const heat::Solution found = solution_in(run.outputs);
  const heat::Audit implied = heat::audit(phases(run), fields_in(run.outputs), medium);
  const heat::Conduction conduction{medium.box, medium.materials};
  // Where no path crosses, k is 0, and the field need only dissipate less than any path would.
  heat::Solution of_fields = found;
  std::string blocked;
  std::vector<std::string> warnings = seam_warning(phases(run), conduction);
  for (const int a : medium.axes) {
    if (found.k[a][a] != 0) continue;
    of_fields.bound[a] = medium.least_dissipation(a) * medium.to_conductivity(a, a);
    blocked += axis_names[a];
  }
  if (!blocked.empty())
    warnings.push_back(
        fmt::format("no path crosses the pores along {}", fmt::join(blocked, " or ")));

  Check converged =
      check_tensor("bound on the error of k", Against::oracle, medium,
                   {tolerance, 1, "the tolerance"}, [&](int a, int /*b*/) {
                     return share_of(found.bound[a], std::max(0.0, found.k[a][a] - found.bound[a]));
                   });
  if (!converged.passed) {
    converged.undecided = true;
    converged.detail += "; the solver did not converge, so raise tolerance or lower the contrast";
  }
  Check dissipated = check_tensor(
      "k from the temperatures", Against::oracle, medium, {summing_error, 1, "the order of a sum"},
      [&](int a, int b) {
        if (found.k[a][a] == 0 && a == b) return implied.k[a][a] < of_fields.bound[a] ? 0.0 : 1.0;
        const bool is_blocked = found.k[a][a] == 0 || found.k[b][b] == 0;
        const double k = is_blocked ? 0 : implied.k[a][b];
        return share_of(std::abs(found.k[a][b] - k) + std::abs(found.k[b][a] - found.k[a][b]),
                        std::sqrt(implied.k[a][a] * implied.k[b][b]));
      });
  if (dissipated.passed && has(volume))
    dissipated.detail = phases_text(phases(run), medium.materials);
  Check balanced = check_tensor(
      "balance of heat in each voxel", Against::oracle, medium,
      {1, 1, "what the bound on the error of k allows"}, [&](int a, int /*b*/) {
        return share_of(implied.least_error[a], of_fields.bound[a] + summing_error * found.k[a][a]);
      });
  if (balanced.passed) add_warnings(balanced, warnings);
  verdict.add({converged, dissipated, balanced,
               lattice_adapter::check_exact_values<std::int64_t>(
                   "pores with a temperature, and other voxels without", Against::oracle,
                   {implied.misplaced}, {0})});
  if (has_flux) {
    verdict.add(check_bound("flux from the temperatures", Against::oracle, implied.flux_error,
                            {2 * roundoff_of(DType::f32), 1, "rounding to FP32"}, ""));
  }

  const double mean_k = heat::means_of(phases(run), conduction).arithmetic;
  for (const int a : medium.axes) {
    for (const int b : medium.axes) {
      if (a <= b) verdict.observables[name_of_k(a, b)] = {found.k[a][b], found.error(a, b)};
    }
    const double k = found.k[a][a];
    verdict.observables[name_of_k(a, a) + "_finite_volume"] = {k};
    Observable& factor = verdict.observables[fmt::format("tortuosity_{}", axis_names[a])];
    if (k > 0)
      factor = {heat::tortuosity(mean_k, k), heat::tortuosity(mean_k, k) * found.bound[a] / k};
  }
}

}  // namespace reprise::harness::heat_adapter
