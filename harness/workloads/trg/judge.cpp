#include "harness/workloads/trg/judge.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "harness/workloads/trg/runners.hpp"
#include "harness/workloads/trg/scan.hpp"
#include "reference/support/splitmix.hpp"
#include "reference/trg/exact.hpp"
#include "reference/trg/probes.hpp"
#include "reference/trg/serial.hpp"

namespace reprise::harness::trg_adapter {
namespace {

const std::array<std::string, 3> result_names{"free_energy", "magnetization", "nematic_order"};

constexpr double spread_factor = 100;
constexpr int gauges = 2;
constexpr double weak_limit = 1e-3;
constexpr int sampled_terms = 4;
// truncation_error is of first order, and the second matters at bond dimensions of 1 or 2.
constexpr double truncation_factor = 2;

double epsilon_of(DType dtype) {
  return 2 * roundoff_of(dtype);
}

// What rounding alone may do to a well-conditioned result.
double rounding_limit(DType dtype) {
  return std::max(1e-11, 256 * epsilon_of(dtype));
}

// f = -T ln Z/V, and ln Z/V has an absolute error until it is large.
double scale_of(const Setup& setup, std::int64_t run, std::size_t result, double value) {
  return std::max(result == 0 ? setup.runs[run].temperature : 1, std::abs(value));
}

// Keeps, under each name, the check that is nearest to its limit.
void keep_worst(std::vector<Check>& checks, const Check& check) {
  const auto known = std::ranges::find(checks, check.name, &Check::name);
  if (known == checks.end()) {
    checks.push_back(check);
  } else if (strain(check) > strain(*known)) {
    *known = check;
  }
}

Check check_result(const Setup& setup, std::int64_t run, const std::string& name, Against against,
                   double got, double expected, const Tolerance& tolerance) {
  const trg::Model& model = setup.runs[run];
  return check_bound(name, against, std::abs(got - expected), tolerance,
                     fmt::format("{} at temperature {} and field {}: got {}, expected {}", name,
                                 model.temperature, model.field, got, expected));
}

Array in_fp64(const Array& array) {
  return array.spec().dtype == DType::f64 ? array : array.converted(DType::f64);
}

Check check_contraction(const Setup& setup, double error) {
  const double terms = static_cast<double>(setup.last_move().side());
  return check_bound("last contraction", Against::oracle, error,
                     {(32 + 4 * std::sqrt(terms)) * epsilon_of(setup.dtype), 1,
                      "rounding in three sums of up to D^2 terms"},
                     "the new tensor is not the contraction of the previous one with U");
}

Check check_part(const Setup& setup, const Arrays& outputs) {
  const StandIn stand_in(setup);
  const Array tensor = in_fp64(stand_in.tensor);
  const Array isometry = in_fp64(stand_in.isometry);
  const Array result = in_fp64(outputs.at("tensors"));
  const trg::Shape shape = setup.last_move();
  const trg::Move move{shape, setup.schedule.kept(shape), tensor.values<double>().data(),
                       tensor.values<double>().data(), isometry.values<double>().data()};
  return check_contraction(setup, trg::contraction_error(move, result.values<double>().data(), 1,
                                                         stand_in.height, 1, setup.seed));
}

void check_last_move(const Setup& setup, const Arrays& outputs, std::vector<Check>& checks) {
  const trg::Shape shape = setup.last_move();
  const Array before = in_fp64(outputs.at("previous"));
  const Array after = in_fp64(outputs.at("tensors"));
  const Array isometry = in_fp64(outputs.at("isometry"));
  const double norm = outputs.at("norms").values<double>()[setup.schedule.iterations];
  trg::Move move{.shape = shape,
                 .kept = setup.schedule.kept(shape),
                 .lower = before.values<double>().data(),
                 .isometry = isometry.values<double>().data()};
  for (int which = 0; which < setup.tensors(); ++which) {
    move.upper = move.lower + which * shape.count();
    const double* result = &after.values<double>()[which * setup.schedule.last().count()];
    keep_worst(checks,
               check_contraction(setup, trg::contraction_error(move, result, norm, shape.vertical,
                                                               move.kept, setup.seed)));
  }

  const trg::IsometryErrors errors = trg::isometry_errors(
      move, outputs.at("spectrum").values<double>(),
      outputs.at("discarded").values<double>()[setup.schedule.moves() - 1], setup.seed);
  const double limit = (1024 + 16 * static_cast<double>(shape.pairs())) * epsilon_of(DType::f64) +
                       64 * epsilon_of(setup.dtype);
  const auto add = [&](const char* name, double error, double factor, const char* fault) {
    checks.push_back(check_bound(
        name, Against::oracle, error,
        {factor * limit, 1, "the backward error of an eigensolver on a matrix of size D^2"},
        fault));
  };
  add("orthonormal isometry", errors.orthonormality, 1, "the columns of U are not orthonormal");
  add("eigenvectors", errors.residual, 1, "the columns of U are not eigenvectors of Q");
  add("discarded weight", errors.discarded, 1, "the discarded weight is not what was dropped");
  add("leading eigenvalues", errors.missed, trg::missed_noise_gain,
      "Q has a larger eigenvalue than one that was kept");
}

// Recomputes a sample of the torus's terms from the final tensors, and the results from all terms.
void check_closing(const Setup& setup, const Evidence& evidence, std::vector<Check>& checks) {
  const trg::Shape shape = setup.schedule.last();
  const auto row = [&](const char* name) { return evidence.outputs.at(name).values<double>(); };
  const auto add = [&](const char* name, double got, double expected, double scale) {
    keep_worst(checks, check_result(setup, 0, name, Against::oracle, got, expected,
                                    {rounding_limit(setup.dtype), scale, "rounding alone"}));
  };
  const Array tensors = in_fp64(evidence.outputs.at("tensors"));
  const double* plain = tensors.values<double>().data();

  double z = 0;
  double size = 0;
  for (int which = 0; which < setup.tensors(); ++which) {
    const auto terms = row("torus").subspan(which * shape.pairs(), shape.pairs());
    const auto largest = std::ranges::max_element(terms, {}, [](double x) { return std::abs(x); });
    size = std::max(size, std::abs(*largest));
    for (int draw = 0; draw < sampled_terms; ++draw) {
      const auto at =
          draw == 0 ? largest - terms.begin()
                    : static_cast<std::int64_t>(SplitMix(setup.seed).bits(draw) % terms.size());
      add("closing torus", terms[at],
          trg::torus_term(shape, plain + which * shape.count(), plain, at / shape.horizontal,
                          at % shape.horizontal),
          size);
    }
    const double sum = std::accumulate(terms.begin(), terms.end(), 0.0);
    if (which == 0) z = sum;
    if (which > 0)
      add("closing orders", row("orders")[which - 1], sum / z, scale_of(setup, 0, 1, sum / z));
  }

  double log_z = reference::log_partition(row("norms").first(setup.schedule.iterations + 1), z);
  if (!setup.custom()) log_z += evidence.inputs.at("log_scale").values<double>()[0];
  const double f = -setup.runs[0].temperature * log_z;
  add("closing free energy", row("free_energy")[0], f, scale_of(setup, 0, 0, f));

  const auto ratios = trg::ring_ratios(shape, plain);
  for (int ring = 0; ring < 2; ++ring) {
    if (std::isfinite(ratios[ring]))  // A user's tensor may give 0 / 0.
      add("closing ratios", row("ratios")[ring], ratios[ring],
          std::max(1.0, std::pow(ratios[ring], 2)));
  }
}

void check_exact_solutions(const Setup& setup, const Arrays& outputs, std::vector<Check>& checks) {
  for (std::int64_t run = 0; run < setup.run_count() && !setup.custom(); ++run) {
    const trg::Model& model = setup.runs[run];
    const auto exact = trg::exact_log_z(model, setup.schedule.iterations);
    if (!exact) continue;
    const double f = -model.temperature * exact->log_z;
    const double scale = scale_of(setup, run, 0, f);
    const double slack = model.temperature * exact->finite_size +
                         truncation_factor * truncation_error(setup, outputs, run);
    keep_worst(checks,
               check_result(setup, run, fmt::format("{}'s free energy", exact->source),
                            Against::oracle, outputs.at("free_energy").values<double>()[run], f,
                            {rounding_limit(setup.dtype) + slack / scale, scale,
                             "rounding, the lattice's size and twice the truncation error"}));
  }
}

void check_known_answers(const Setup& setup, const Evidence& evidence, const Verdict& verdict,
                         std::vector<Check>& checks) {
  if (evidence.known.contains("largest_error")) {
    const double error = verdict.observables.at("free_energy_error").value.value();
    checks.push_back(
        check_bound("error of the free energy", Against::oracle, std::abs(error),
                    {evidence.known.at("largest_error").values<double>()[0], 1,
                     "the known error at a smaller bond dimension"},
                    "the free energy is further from the exact one than it should be"));
  }
  for (const std::string& name : result_names) {
    if (!evidence.known.contains(name)) continue;
    const auto known = [&](const std::string& key) {
      return evidence.known.contains(key) ? evidence.known.at(key).values<double>()[0] : 0;
    };
    const double limit =
        std::max(rounding_limit(setup.dtype), spread_factor * known(name + "_gauge_spread"));
    checks.push_back(check_result(setup, 0, "known " + name, Against::oracle,
                                  verdict.observables.at(name).value.value(), known(name),
                                  {limit, 1, "rounding, or 100 times the answer's gauge spread"}));
  }
}

}  // namespace

Judge::Results Judge::results_of(const Arrays& outputs, std::int64_t run) const {
  Results results{outputs.at("free_energy").at(run).real()};
  if (outputs.contains("magnetization"))
    results.push_back(outputs.at("magnetization").at(run).real());
  for (int order = 0; order < setup_.impurities && outputs.contains("orders"); ++order)
    results.push_back(outputs.at("orders").values<double>()[run * setup_.impurities + order]);
  return results;
}

// How far the reference's own results move when only its rounding changes.
const Judge::Results& Judge::gauge_spread(const Evidence& evidence, std::int64_t run,
                                          DType dtype) const {
  if (spreads_.contains(run)) return spreads_.at(run);
  const Results usual = results_of(*evidence.expected, run);
  Arrays inputs;
  for (const auto& [name, array] : evidence.inputs) inputs.emplace(name, in_fp64(array));
  const trg::Shape& shape = setup_.schedule.first;
  const auto tensors =
      reference::site_tensors(shape, setup_.network<double>(views_of(inputs), run));
  const double log_scale = setup_.custom() ? 0 : inputs.at("log_scale").values<double>()[run];

  Results spread(usual.size());
  for (int gauge = 0; gauge < gauges; ++gauge) {
    const auto turned = trg::in_random_gauge(shape, tensors, setup_.seed + gauge);
    const trg::Outcome outcome = with_type<float, double>(dtype, [&]<class T>(T) {
      const std::vector<T> rounded(turned.begin(), turned.end());
      return reference::hotrg<T>(setup_.schedule, {setup_.impurities, rounded.data()});
    });
    Results other = outcome.orders;
    other.insert(other.begin(), -setup_.runs[run].temperature * (outcome.log_z + log_scale));
    for (std::size_t i = 0; i < usual.size(); ++i)
      spread[i] = std::max(spread[i], std::abs(other[i] - usual[i]));
  }
  return spreads_[run] = spread;
}

// The limit is the larger of rounding and 100 times the gauge spread. That takes two more runs of
// the reference, so it is measured only where rounding alone does not explain the difference.
std::vector<Check> Judge::compare(const Evidence& evidence, DType dtype) const {
  std::vector<Check> checks;
  for (std::int64_t run = 0; run < setup_.run_count(); ++run) {
    const Results got = results_of(evidence.outputs, run);
    const Results expected = results_of(*evidence.expected, run);
    for (std::size_t i = 0; i < got.size(); ++i) {
      // With no field to direct it, an ordered phase amplifies rounding noise.
      if (i > 0 && setup_.order_by_symmetry(run, static_cast<int>(i) - 1)) continue;
      Tolerance tolerance{rounding_limit(dtype), scale_of(setup_, run, i, expected[i]),
                          "rounding alone"};
      if (std::abs(got[i] - expected[i]) > tolerance.relative * tolerance.scale) {
        const double moved = gauge_spread(evidence, run, dtype)[i] / tolerance.scale;
        if (spread_factor * moved > tolerance.relative) {
          tolerance.relative = spread_factor * moved;
          tolerance.reason = "100 times the reference's own change with the basis of its bonds";
        }
      }
      Check check = check_result(setup_, run, result_names[i], Against::reference, got[i],
                                 expected[i], tolerance);
      if (check.passed && check.limit > weak_limit) {
        check.detail =
            fmt::format("weak check: rounding decides {}; change bond or dtype, or raise the field",
                        check.name);
      }
      keep_worst(checks, check);
    }
  }
  return checks;
}

Verdict Judge::judge(const Evidence& evidence) const {
  const bool is_reference = evidence.expected == nullptr;
  const bool reference_did_all = evidence.units.size() == divide(setup_).count;
  if (is_reference && !reference_did_all) return {{check_part(setup_, evidence.outputs)}};

  Verdict verdict;
  std::vector<Check>& checks = verdict.checks;
  for (const auto& [name, value] : observables_at(setup_, evidence.outputs, 0))
    verdict.observables[name] = {value};
  const auto exact = trg::exact_log_z(setup_.runs[0], setup_.schedule.iterations);
  if (exact && !setup_.custom()) {
    verdict.observables["free_energy_error"] = {*verdict.observables["free_energy"].value +
                                                setup_.runs[0].temperature * exact->log_z};
  }

  if (!is_reference && reference_did_all) checks = compare(evidence, setup_.dtype);
  check_known_answers(setup_, evidence, verdict, checks);
  check_exact_solutions(setup_, evidence.outputs, checks);
  if (setup_.schedule.moves() > 0) check_last_move(setup_, evidence.outputs, checks);
  check_closing(setup_, evidence, checks);
  return verdict;
}

Verdict Judge::judge_port(const Evidence& evidence, std::optional<DType> precision) const {
  const bool single = precision.value_or(DType::f64) != DType::f64;
  return {compare(evidence, single ? DType::f32 : setup_.dtype)};
}

Arrays Judge::port_results(const Arrays& outputs) const {
  Arrays results{{"free_energy", outputs.at("free_energy")}};
  if (setup_.impurities == 0) return results;
  std::vector<double> means(setup_.run_count());
  for (std::int64_t run = 0; run < setup_.run_count(); ++run)
    means[run] = results_of(outputs, run)[1];
  results.emplace("magnetization", Array::of<double>({setup_.run_count()}, means));
  return results;
}

}  // namespace reprise::harness::trg_adapter
