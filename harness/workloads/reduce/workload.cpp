#include "harness/core/workload/workload.hpp"

#include <fmt/format.h>

#include <cmath>

#include "harness/core/support/errors.hpp"
#include "harness/workloads/reduce/input.hpp"
#include "harness/workloads/reduce/limits.hpp"
#include "reference/reduce/sum.hpp"

namespace reprise::harness {
namespace reduce_adapter {
namespace {

// A limit this wide would pass almost anything.
constexpr double useless_limit = 0.5;

Implementation paper(std::string name, std::string summary) {
  return {.name = std::move(name), .from_paper = true, .summary = std::move(summary)};
}

// In the order of Variant.
const std::vector<Implementation> implementations{
    {.name = "reference",
     .role = Role::reference,
     .processor = Processor::cpu,
     .summary = "A compensated FP64 sum on one core"},
    {.name = "tuned", .summary = "Tensor cores fed from registers, then FP64; one launch"},
    paper("warp-shuffle", "The paper's baseline: one value a thread, and a shuffle tree"),
    paper("recurrence", "Tensor cores, launched again on the partial sums; FP16 throughout"),
    paper("recurrence-fp32", "The recurrence with FP32 partial sums, which do not overflow"),
    paper("single-pass", "The paper's best: chains of R tiles, and one atomic add a block"),
    paper("split", "A fraction f of the warps shuffle while the rest use tensor cores"),
    {.name = "cub", .role = Role::peer, .summary = "CUB on the same input, in FP32 or better"},
    {.name = "cub-fp32", .role = Role::peer, .summary = "CUB on 16-bit input widened to FP32"}};

Variant variant_of(const Implementation& implementation) {
  return static_cast<Variant>(
      index_of_name("implementation", implementation.name, names_of(implementations)));
}

std::unique_ptr<Runner> set_up_reference(const Bindings& bindings) {
  const ArrayView& input = bindings.inputs.at("values");
  double* result = bindings.outputs.at("sum").values<double>().data();
  return with_value_type(input.spec.dtype, [&]<class T>(T) {
    return make_runner(
        [result, values = input.values<const T>()] { *result = reference::sum(values); });
  });
}

bool overflowed(const Array& sum) {
  const bool unwritten =
      sum.bytes().find_first_not_of(static_cast<char>(poison_byte)) == std::string_view::npos;
  return sum.first_non_finite() && !unwritten;
}

// Whether the sum is short by just the first value, or by the last few.
std::vector<std::string> missing_values(const Array& values, double shortfall,
                                        const Tolerance& limit) {
  const std::int64_t count = values.spec().count();
  const auto explains = [&](double lost) {
    return std::abs(shortfall - lost) <=
           std::min(limit.relative * limit.scale, 1e-3 * std::abs(lost));
  };
  double tail = 0;
  for (std::int64_t left_out = 1; 2 * left_out <= count; ++left_out) {
    tail += values.at(count - left_out).real();
    if (explains(tail))
      return {fmt::format("sum lacks only the tail: the last {} of {} values", left_out, count)};
  }
  if (count > 1 && explains(values.at(0).real()))
    return {"sum lacks the first value: its indices are shifted by one"};
  return {};
}

class Reduction : public Problem {
 public:
  Reduction(Parameters& parameters, std::uint64_t seed)
      : input_(parameters, seed), parameters_(parameters) {
    if (parameters.has("B") && parameters.integer("B") % 32 != 0) {
      throw InputError(
          fmt::format("parameter 'B' must be a multiple of 32, not {}", parameters.integer("B")));
    }
  }

  Specs input_specs() const override { return {{"values", input_.spec()}}; }
  std::string random_stream() const override { return input_.generated() ? SplitMix::name : ""; }

  Arrays make_inputs() override {
    auto [values, facts] = input_.load();
    facts_ = facts;
    return {{"values", values}};
  }

  Plan plan(const Implementation& implementation) const override {
    const Variant variant = variant_of(implementation);
    const DType read = variant == Variant::cub_fp32 ? DType::f32 : input_.spec().dtype;
    const auto bytes = static_cast<double>(input_.spec().count() * element_bytes(read));
    const bool is_ours = variant == Variant::reference || variant == Variant::tuned;
    Plan plan{.unsupported = unsupported(implementation),
              .outputs = {{"sum", {is_ours || read == DType::f64 ? DType::f64 : DType::f32, {}}}},
              .work = {bytes, "bytes/s", {{resource::read, bytes}}},
              .repeatable = is_ours};
    if (variant == Variant::cub_fp32) {
      plan.convert_inputs = [](const Arrays& inputs) -> Arrays {
        return {{"values", inputs.at("values").converted(DType::f32)}};
      };
    }
    if (variant == Variant::recurrence || variant == Variant::single_pass) {
      plan.prediction = {"warp-shuffle", reduce::model_speedup(reduce::tile_side),
                         "(4/5) log2(m^2) with m = 16"};
    }
    if (variant == Variant::reference) {
      plan.set_up = set_up_reference;
    } else if constexpr (built_with_cuda) {
      plan.set_up = std::bind_front(set_up_on_gpu, variant, design(variant));
    }
    return plan;
  }

  Verdict judge(const Evidence& evidence) const override {
    const Array& sum = evidence.outputs.at("sum");
    const double value = sum.at(0).real();
    const double percent = 100 * std::abs((value - facts_.unrounded_sum) / facts_.unrounded_sum);
    Verdict verdict{.observables = {{"sum", {value}}, {"error_percent", {percent}}}};
    if (evidence.expected == nullptr) {
      const Tolerance tolerance = reference_tolerance(facts_);
      verdict.checks = {check_close("sum", Against::oracle, sum, facts_.exact_sum, tolerance)};
      if (evidence.known.contains("sum")) {
        verdict.checks.push_back(
            check_close("known sum", Against::oracle, sum, evidence.known.at("sum"), tolerance));
      }
      return verdict;
    }
    const Arithmetic model = arithmetic(variant_of(evidence.implementation));
    if (overflowed(sum)) verdict.known_limit = model.overflow(facts_);
    if (verdict.known_limit.empty()) {
      const Tolerance limit = model.tolerance(facts_);
      Check check =
          check_close("sum", Against::reference, sum, evidence.expected->at("sum"), limit);
      if (check.passed && limit.relative * limit.scale > std::abs(facts_.exact_sum)) {
        check.detail = "weak check: the values cancel so far that the limit exceeds the sum";
      }
      verdict.checks = {check};
    }
    return verdict;
  }

  Verdict judge_port(const Evidence& evidence, std::optional<DType> precision) const override {
    const Array& sum = evidence.outputs.at("sum");
    const Tolerance limit = port_tolerance(facts_, precision);
    Verdict verdict{.checks = {check_close("sum", Against::reference, sum,
                                           evidence.expected->at("sum"), limit)},
                    .observables = {{"sum", {sum.at(0).real()}}}};
    if (!verdict.checks[0].passed) {
      verdict.diagnosis =
          missing_values(evidence.inputs.at("values"), facts_.exact_sum - sum.at(0).real(), limit);
    }
    return verdict;
  }

 private:
  // The authors' setting for the variant, with those of B, R and f that it has and the user set.
  reduce::Design design(Variant variant) const {
    reduce::Design chosen = reduce::single_pass_design;
    if (variant == Variant::warp_shuffle) chosen = reduce::warp_shuffle_design;
    if (variant == Variant::split) chosen = reduce::split_design;
    if (variant == Variant::recurrence || variant == Variant::recurrence_fp32) {
      chosen = reduce::recurrence_design;
    }
    const bool has_chain = variant != Variant::warp_shuffle && variant != Variant::split;
    if (parameters_.has("B")) chosen.block = static_cast<int>(parameters_.integer("B"));
    if (parameters_.has("R") && has_chain)
      chosen.chain = static_cast<int>(parameters_.integer("R"));
    if (parameters_.has("f")) chosen.shuffle_fraction = parameters_.real("f");
    return chosen;
  }

  Arithmetic arithmetic(Variant variant) const { return {variant, design(variant), input_.spec()}; }

  std::string unsupported(const Implementation& implementation) const {
    const Variant variant = variant_of(implementation);
    const DType dtype = input_.spec().dtype;
    if (implementation.from_paper && dtype != DType::f16)
      return "the paper's kernels read FP16 only";
    if (variant == Variant::cub_fp32 && element_bytes(dtype) != 2) return "for 16-bit input only";
    if (arithmetic(variant).worst_case() >= useless_limit) {
      return "at this size and setting, its rounding error may be half the sum";
    }
    return "";
  }

  Input input_;
  Parameters parameters_;
  Facts facts_;
};

std::vector<Parameter> parameters() {
  std::vector<Parameter> all = input_parameters();
  all.insert(
      all.end(),
      {{.name = "R",
        .type = ParameterType::integer,
        .min = 1,
        .max = reduce::max_chain,
        .help = "Tiles in a warp's chain. Unset: 5 for the recurrences, 4 for single-pass"},
       {.name = "B",
        .type = ParameterType::integer,
        .min = 32,
        .max = 1024,
        .help = "Threads in a block of the paper's kernels, a multiple of 32. Unset: 1024 for "
                "warp-shuffle, 32 for the recurrences, 128 for single-pass, 512 for split"},
       {.name = "f",
        .type = ParameterType::real,
        .default_value = "0.5",
        .min = 0,
        .max = 1,
        .help = "The share of split's warps that use no tensor core"}});
  return all;
}

}  // namespace
}  // namespace reduce_adapter

Workload reduce_workload() {
  return {.name = "reduce",
          .summary = "The sum of an array, on tensor cores",
          .paper =
              "Navarro, Carrasco, Barrientos, Riquelme and Vega, \"GPU Tensor Cores for Fast "
              "Arithmetic Reductions\", IEEE TPDS 32(1), 2021",
          .parameters = reduce_adapter::parameters(),
          .inputs = {{"values", "The numbers to add, of any shape"}},
          .outputs = {{"sum", "An FP64 scalar"}},
          .observables = {{"sum", "The result"},
                          {"error_percent",
                           "The paper's measure: the relative error against the sum of the values "
                           "as they were before rounding to 16 bits"}},
          .implementations = reduce_adapter::implementations,
          .prepare =
              [](Parameters& parameters, std::uint64_t seed) {
                return std::make_unique<reduce_adapter::Reduction>(parameters, seed);
              },
          .porting = {.sizes = {"n"}}};
}

}  // namespace reprise::harness

void reprise_define(reprise::harness::Workload& workload) {
  workload = reprise::harness::reduce_workload();
}
