#include "harness/workloads/svd/binding.hpp"
#include "harness/workloads/svd/input.hpp"
#include "reference/support/splitmix.hpp"
#include "reference/svd/serial.hpp"

namespace reprise::harness {
namespace svd_adapter {
namespace {

constexpr int gesvdj_batched_limit = 32;
// One call for each matrix takes milliseconds.
constexpr std::int64_t looped_batch_limit = 1000;

// In the order of Variant.
const std::vector<Implementation> implementations{
    {"reference", Role::reference, Processor::cpu, false,
     "Row-cyclic one-sided Jacobi on one core"},
    {"lapack", Role::peer, Processor::cpu, false, "LAPACK's gesdd on one core"},
    {.name = "tuned", .summary = "Pivoted QR, then Jacobi with four columns in registers"},
    {.name = "pairs",
     .from_paper = true,
     .summary = "Plain Jacobi, a warp for each pair of columns"},
    {.name = "blocked",
     .from_paper = true,
     .summary = "Rotations on Gram matrices, in three kernels"},
    {.name = "fused", .from_paper = true, .summary = "The same in one kernel: the paper's design"},
    {.name = "gesvdj-batched",
     .role = Role::peer,
     .summary = "cuSOLVER's batched Jacobi, up to 32 x 32"},
    {.name = "gesvdj",
     .role = Role::peer,
     .summary = "cuSOLVER's Jacobi for larger matrices, one call each"},
    {.name = "gesvda",
     .role = Role::peer,
     .summary = "cuSOLVER's approximate gesvdaStridedBatched"}};

std::unique_ptr<Runner> set_up_serial(Variant variant, const svd::Options& options,
                                      const Bindings& bindings) {
  return with_scalar(bindings.inputs.at("a").spec.dtype, [&]<class T>(T) {
    return make_runner([variant, options, batch = batch_of<T>(bindings.inputs, bindings.outputs),
                        units = bindings.units] {
      for (std::int64_t i = 0; i < units.size(); ++i) {
        variant == Variant::lapack ? reference::lapack_svd(batch, units[i])
                                   : reference::jacobi_svd(batch, units[i], options);
      }
    });
  });
}

class Decomposition : public Problem {
 public:
  Decomposition(Parameters& parameters, std::uint64_t seed)
      : input_(parameters, seed),
        shape_(shape_of(input_.spec())),
        vectors_(parameters.boolean("vectors")),
        options_{.max_sweeps = static_cast<int>(parameters.integer("max_sweeps"))} {}

  Specs input_specs() const override { return input_.specs(); }
  Arrays make_inputs() override { return input_.load(); }
  Division division() const override { return {Division::Kind::units, shape_.batch, "matrices"}; }
  std::string random_stream() const override { return input_.generated() ? SplitMix::name : ""; }
  Verdict judge(const Evidence& evidence) const override { return judge_decomposition(evidence); }

  Specs port_outputs() const override {
    Specs specs = outputs();
    specs.erase("sweeps");
    return specs;
  }

  Arrays in_port_terms(const Arrays& /*inputs*/, const Arrays& outputs) const override {
    return {{"s", outputs.at("s")}};
  }

  Verdict judge_port(const Evidence& evidence, std::optional<DType> precision) const override {
    return judge_ported_decomposition(evidence, precision);
  }

  Plan plan(const Implementation& implementation) const override {
    const auto variant = static_cast<Variant>(
        index_of_name("implementation", implementation.name, names_of(implementations)));
    Plan plan{.unsupported = unsupported(variant),
              .outputs = outputs(),
              .work = work(),
              .synchronises = variant == Variant::blocked || variant == Variant::fused,
              .repeatable = implementation.role != Role::peer};
    if (implementation.processor == Processor::cpu) {
      plan.set_up = std::bind_front(set_up_serial, variant, options_);
    } else if constexpr (built_with_cuda) {
      plan.set_up = std::bind_front(set_up_on_gpu, variant, options_);
      if (implementation.role == Role::peer) hand_to_cusolver(plan, variant, shape_);
    }
    return plan;
  }

 private:
  bool single() const {
    return input_.spec().dtype == DType::f32 || input_.spec().dtype == DType::c64;
  }

  Specs outputs() const {
    Specs specs{{"s", {single() ? DType::f32 : DType::f64, {shape_.batch, shape_.values()}}},
                {"sweeps", {DType::i32, {shape_.batch}}}};
    if (vectors_) {
      specs["u"] = {input_.spec().dtype, {shape_.batch, shape_.rows, shape_.values()}};
      specs["v"] = {input_.spec().dtype, {shape_.batch, shape_.columns, shape_.values()}};
    }
    return specs;
  }

  // The operations are the textbook count for Golub and Kahan's method, with QR first where that
  // is less. Jacobi's own count is larger, and would flatter its share of the ceiling.
  Work work() const {
    Work work{static_cast<double>(shape_.batch),
              "matrices/s",
              {{resource::write, total_bytes(outputs())}}};
    if (!input_.ragged()) work.demands[resource::read] = total_bytes(input_.specs());
    if (!input_.dense()) return work;
    const double m = std::max(shape_.rows, shape_.columns);
    const double n = shape_.values();
    const double each = n * n *
                        (vectors_ ? std::min(14 * m + 8 * n, 6 * m + 20 * n)
                                  : std::min(4 * m - 4 * n / 3, 2 * m + 2 * n));
    work.demands[single() ? resource::fp32 : resource::fp64] =
        work.amount * each * (is_complex(input_.spec().dtype) ? 4 : 1);
    return work;
  }

  std::string unsupported(Variant variant) const {
    if (variant == Variant::reference || variant == Variant::tuned || variant == Variant::lapack)
      return "";
    if (input_.ragged()) return "it takes no ragged batch";
    const bool small = std::max(shape_.rows, shape_.columns) <= gesvdj_batched_limit;
    if (variant == Variant::gesvdj_batched && !small) return "it stops at 32 x 32";
    if (variant == Variant::gesvdj && small) return "its batched form does this size";
    if (variant == Variant::gesvdj && shape_.batch > looped_batch_limit)
      return "over 1000 calls would take too long";
    if (variant == Variant::gesvda && shape_.rows < shape_.columns)
      return "it takes no wide matrix";
    if (variant == Variant::gesvda && !input_.well_conditioned()) {
      return "it may not return on ill-conditioned input, so it gets only random matrices";
    }
    return "";
  }

  Input input_;
  svd::Shape shape_;
  bool vectors_;
  svd::Options options_;
};

}  // namespace
}  // namespace svd_adapter

Workload svd_workload() {
  std::vector<Parameter> parameters = svd_adapter::input_parameters();
  parameters.push_back({.name = "vectors",
                        .type = ParameterType::boolean,
                        .default_value = "true",
                        .help = "Compute U and V as well as the singular values"});
  parameters.push_back({.name = "max_sweeps",
                        .type = ParameterType::integer,
                        .default_value = "100",
                        .min = 1,
                        .max = 1000,
                        .help = "A matrix that needs more has not converged"});
  return {
      .name = "svd",
      .summary = "Singular value decompositions of many small matrices, by one-sided Jacobi",
      .paper =
          "Huang, Yu, Liu, Zhang and Zhao, \"A Batched Jacobi SVD Algorithm on GPUs and Its "
          "Application to Quantum Lattice Systems\", PDCAT 2021",
      .parameters = parameters,
      .inputs = {{"a", "The matrices, (batch, m, n)"}, {"sizes", "For a ragged batch, (batch, 2)"}},
      .outputs = {{"u", "(batch, m, k) with k = min(m, n), and A = U diag(s) V^H"},
                  {"s", "(batch, k), in descending order"},
                  {"v", "(batch, n, k)"},
                  {"sweeps", "(batch): how many each matrix took; negative if it has no result"}},
      .observables = {{"largest_value", "The largest singular value of the first matrix"},
                      {"sweeps", "The mean number of sweeps"}},
      .implementations = svd_adapter::implementations,
      .prepare =
          [](Parameters& given, std::uint64_t seed) {
            return std::make_unique<svd_adapter::Decomposition>(given, seed);
          },
      .porting = {.outputs = {{"u, s, v", "As above. With vectors=false, s alone"}},
                  .sizes = {"batch", "n", "m"}}};
}

}  // namespace reprise::harness

void reprise_define(reprise::harness::Workload& workload) {
  workload = reprise::harness::svd_workload();
}
