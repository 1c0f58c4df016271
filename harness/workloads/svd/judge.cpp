#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "harness/core/support/host.hpp"
#include "harness/workloads/svd/binding.hpp"
#include "reference/svd/measures.hpp"

namespace reprise::harness::svd_adapter {
namespace {

constexpr std::size_t most_named = 8;

// The largest error over the matrices. NaN beats any number.
template <class ErrorAt>
Check check_worst(const std::string& name, Against against, const Units& units, double roundoff,
                  const std::string& formula, const ErrorAt& error_at) {
  std::vector<double> errors(units.size());
  parallel_for(units.size(), [&](std::int64_t i) { errors[i] = error_at(i); });
  const auto worst =
      std::ranges::max_element(errors, {}, [](double e) { return std::pair(std::isnan(e), e); });
  const std::string detail =
      fmt::format("matrix {}: {} is {:.3g}{}", units[worst - errors.begin()], formula, *worst,
                  std::isnan(*worst) ? " (NaN, or an unwritten output)" : "");
  return check_bound(
      name, against, *worst,
      {svd::pass_mark * roundoff, 1, formula + " within 30 u, the mark of LAPACK's tests"}, detail);
}

// Fails for each matrix of which `complaint` has something to say, and names the first few.
template <class Complaint>
Check check_each(const std::string& name, const Units& units, const Complaint& complaint) {
  std::vector<std::string> named;
  double count = 0;
  for (std::int64_t i = 0; i < units.size(); ++i) {
    const std::string_view text = complaint(i);
    if (text.empty()) continue;
    ++count;
    if (named.size() < most_named) named.push_back(fmt::format("matrix {} {}", units[i], text));
  }
  return {.name = name,
          .against = Against::oracle,
          .error = count,
          .passed = count == 0,
          .reason = "it holds for every matrix",
          .detail = count == 0 ? "" : fmt::format("{}; {} in all", fmt::join(named, ", "), count)};
}

std::string_view fault_text(std::int32_t sweeps) {
  if (sweeps == svd::not_converged) return "did not converge (or was left unwritten)";
  if (sweeps == svd::overflow) return "has a singular value that overflows";
  return sweeps < 0 ? "holds NaN or Inf" : "";
}

template <class T>
std::vector<double> values_of(const svd::Batch<T>& batch, std::int64_t matrix) {
  const Real<T>* first = batch.s + matrix * batch.shape.values();
  return {first, first + batch.shape_of(matrix).values()};
}

template <class T>
void check_invariants(const svd::Batch<T>& batch, const Units& units, Verdict& verdict) {
  std::vector<svd::Measures> measures(units.size());
  parallel_for(units.size(), [&](std::int64_t i) { measures[i] = svd::measure(batch, units[i]); });
  verdict.checks.push_back(check_each("order", units, [&](std::int64_t i) {
    return measures[i].well_formed
               ? ""
               : "has s out of order, negative or unwritten, or padding that is not zero";
  }));
  if (batch.u.data == nullptr) return;
  const auto add = [&](const char* name, const char* formula, double svd::Measures::* field) {
    verdict.checks.push_back(check_worst(name, Against::oracle, units, unit_roundoff<T>, formula,
                                         [&](std::int64_t i) { return measures[i].*field; }));
  };
  add("residual", "|A - U S V^H|_1 / (n |A|_1)", &svd::Measures::residual);
  add("u_orthogonality", "|I - U^H U|_1 / m", &svd::Measures::u_orthogonality);
  add("v_orthogonality", "|I - V^H V|_1 / n", &svd::Measures::v_orthogonality);
}

template <class T>
void check_values(const svd::Batch<T>& batch, const Evidence& evidence, Verdict& verdict) {
  const auto add = [&](const char* name, Against against, const Units& units,
                       const auto& expected_of) {
    verdict.checks.push_back(check_worst(name, against, units, unit_roundoff<T>,
                                         "|s - s_ref|_F / (k |s_ref|_F)", [&](std::int64_t i) {
                                           return svd::value_error(values_of(batch, units[i]),
                                                                   expected_of(units[i]));
                                         }));
  };
  if (evidence.expected != nullptr) {
    const auto theirs = batch_of<T>(views_of(evidence.inputs), views_of(*evidence.expected));
    return add("values", Against::reference, evidence.units, std::bind_front(values_of<T>, theirs));
  }
  add("values", Against::oracle, evidence.units, std::bind_front(svd::oracle_values<T>, batch));
  if (evidence.known.contains("s")) {
    add("known values", Against::oracle, Units(1),
        [&](std::int64_t) { return evidence.known.at("s").values<const double>(); });
  }
}

// Each matrix's conjugate transpose, given that its elements were laid out as that.
Array adjoints(const Array& matrices) {
  const std::int64_t rows = matrices.spec().shape[1];
  const std::int64_t columns = matrices.spec().shape[2];
  const Array turned({DType::c128, matrices.spec().shape});
  for (std::int64_t i = 0; i < matrices.spec().count(); ++i) {
    const std::int64_t within = i % (rows * columns);
    turned.values<std::complex<double>>()[i] =
        std::conj(matrices.at(i - within + within % columns * rows + within / columns));
  }
  const DType dtype = matrices.spec().dtype;
  return (is_complex(dtype) ? turned : real_parts(turned)).converted(dtype);
}

template <class T>
Verdict judge_batch(const Evidence& evidence) {
  const auto batch = batch_of<T>(views_of(evidence.inputs), views_of(evidence.outputs));
  // Invariants need no reference, so they are checked on every matrix that was computed.
  const Units computed = evidence.implementation.processor == Processor::cpu
                             ? evidence.units
                             : Units(batch.shape.batch);
  Verdict verdict;
  verdict.checks.push_back(check_each("converged", computed, [&](std::int64_t i) {
    return fault_text(batch.sweeps[computed[i]]);
  }));
  check_invariants(batch, computed, verdict);
  check_values(batch, evidence, verdict);

  verdict.observables["largest_value"] = {batch.s[0]};
  double sweeps = 0;
  for (std::int64_t i = 0; i < computed.size(); ++i) sweeps += batch.sweeps[computed[i]];
  if (sweeps > 0) verdict.observables["sweeps"] = {sweeps / static_cast<double>(computed.size())};
  return verdict;
}

}  // namespace

Verdict judge_decomposition(const Evidence& evidence) {
  return with_scalar(evidence.inputs.at("a").spec().dtype,
                     [&]<class T>(T) { return judge_batch<T>(evidence); });
}

Verdict judge_ported_decomposition(const Evidence& evidence, std::optional<DType> precision) {
  const DType dtype = evidence.inputs.at("a").spec().dtype;
  const std::int64_t batch = evidence.outputs.at("s").spec().shape[0];
  const auto judge = [&](Arrays outputs) {
    outputs.emplace("sweeps", Array::of<std::int32_t>({batch}, std::vector<std::int32_t>(batch)));
    Verdict verdict = judge_decomposition({evidence.implementation, evidence.inputs, outputs,
                                           evidence.expected, evidence.units, evidence.known});
    for (Check& check : verdict.checks) {
      if (!precision || check.kind != CheckKind::tolerance ||
          roundoff_of(*precision) <= roundoff_of(dtype))
        continue;
      check = check_bound(check.name, check.against, check.error.value_or(NAN),
                          {svd::pass_mark * roundoff_of(*precision), 1, check.reason},
                          check.detail.substr(0, check.detail.find("; error")));
    }
    return verdict;
  };
  Verdict verdict = judge(evidence.outputs);
  for (const char* name : {"u", "v"}) {
    if (all_passed(verdict.checks) || !evidence.outputs.contains(name)) break;
    Arrays turned = evidence.outputs;
    turned.at(name) = adjoints(turned.at(name));
    if (all_passed(judge(turned).checks))
      verdict.diagnosis.push_back(
          fmt::format("{0} is transposed: write {0}, and not its conjugate transpose", name));
  }
  return verdict;
}

}  // namespace reprise::harness::svd_adapter
