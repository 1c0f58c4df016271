#include <algorithm>
#include <cmath>

#include "harness/workloads/svd/setup.hpp"
#include "reference/svd/batches.hpp"
#include "reference/svd/serial.hpp"

namespace reprise::harness::svd_adapter {
namespace {

constexpr int gesvdj_batched_limit = 32;
// One call for each matrix takes milliseconds.
constexpr std::int64_t looped_batch_limit = 1000;
constexpr std::int64_t polar_batch_limit = 16;
// XsyevBatched refuses about twice as many matrices, and 2^31 bytes of them.
constexpr std::int64_t syev_batch_limit = 1 << 14;
constexpr std::int64_t syev_element_limit = 1 << 26;

std::string why_unsupported(const Setup& setup, const Implementation& implementation) {
  const bool is_cusolver = implementation.label.has_value();
  if (setup.ragged && (is_cusolver || implementation.from_paper)) return "it takes no ragged batch";
  if (!is_cusolver) return "";
  const bool small = std::max(setup.m, setup.n) <= gesvdj_batched_limit;
  switch (implementation.tag<Cusolver>()) {
    case Cusolver::gesvdj_batched: return small ? "" : "it stops at 32 x 32";
    case Cusolver::gesvdj:
      if (small) return "its batched form does this size";
      return setup.batch > looped_batch_limit ? "over 1000 calls would take too long" : "";
    case Cusolver::gesvdp:
      if (small || setup.batch > polar_batch_limit) return "it is for a few large matrices";
      break;
    case Cusolver::syev_batched:
      if (setup.m < 2 * setup.n) return "A^H A is accurate only for a tall matrix";
      if (setup.batch > syev_batch_limit || setup.batch * setup.n * setup.n > syev_element_limit)
        return "it takes no batch as large";
      break;
    case Cusolver::gesvda: break;
  }
  if (setup.m < setup.n) return "it takes no wide matrix";
  if (setup.is_dense_up_to(svd::Family::normal) && setup.scale == 0) return "";
  return "it is not for ill-conditioned input, so it gets only random matrices";
}

// `decompose` takes the batch, one of its matrices and the options.
auto each_matrix(auto decompose) {
  return [=](const Setup& setup, const Bindings& bindings) {
    return with_scalar(setup.dtype, [&]<class T>(T) {
      return make_runner([decompose, batch = setup.batch_of<T>(bindings, bindings),
                          units = bindings.units, options = svd::Options{setup.max_sweeps}] {
        reference::for_matrices(batch.shape, units.size(),
                                [&](std::int64_t i) { decompose(batch, units[i], options); });
      });
    });
  };
}

}  // namespace

void Setup::declare(Problem& problem) const {
  Specs read{matrices.shaped(dtype, {batch, m, n})};
  if (ragged) read.insert(sizes.shaped({batch, 2}));
  problem.inputs(read, [this] { return load(); });
  if (!input) problem.random_stream = SplitMix::name;

  const std::int64_t k = std::min(m, n);
  problem.outputs({values.shaped(is_single() ? DType::f32 : DType::f64, {batch, k})});
  if (vectors)
    problem.outputs({left.shaped(dtype, {batch, m, k}), right.shaped(dtype, {batch, n, k})});
  problem.port.outputs = problem.common.outputs;
  problem.port.from_reference = [](const Arrays& /*inputs*/, const Arrays& outputs) -> Arrays {
    return {{values.name, values.in(outputs)}};
  };
  problem.outputs({sweeps.shaped({batch})});

  problem.diagnostic(sweeps);

  problem.units(batch, "matrices");
  // About 0.3 s on 16 cores.
  problem.division.least_sample =
      std::llround(std::clamp(1e10 / svd::textbook_operations(shape(), true), 2.0, 1e5));
  problem.has_floor = false;  // The textbook's count is of another method.
  Work& work = problem.common.work;
  work = {static_cast<double>(batch),
          "matrices/s",
          {{resource::write, total_bytes(problem.common.outputs)}}};
  if (!ragged) work.demands[resource::read] = total_bytes(read);
  if (is_dense_up_to(svd::Family::logrand)) {
    work.demands[is_single() ? resource::fp32 : resource::fp64] =
        work.amount * svd::textbook_operations(shape(), vectors) * (is_complex(dtype) ? 4 : 1);
  }
  problem.adjust = [this](const Implementation& implementation, Plan& plan) {
    plan.unsupported = why_unsupported(*this, implementation);
    plan.can_finish = implementation.name == "gram";
    plan.repeatable = implementation.role != Role::peer;
  };
  declare_checks(*this, problem);
}

extern "C" void reprise_define(Workload& workload) {
  workload.summary = "Singular value decompositions of many small matrices, by one-sided Jacobi";
  workload.paper =
      "Huang, Yu, Liu, Zhang and Zhao, \"A Batched Jacobi SVD Algorithm on GPUs and Its "
      "Application to Quantum Lattice Systems\", PDCAT 2021";
  workload.cases<Params, Setup>();
  workload.inputs = {matrices, sizes};
  workload.outputs = {left, values, right, sweeps};
  workload.observables = {{"largest_value", "The largest singular value of the first matrix"},
                          {"sweeps", "The mean number of sweeps"}};
  workload.implementations = {
      serial("reference", "Row-cyclic one-sided Jacobi"),
      serial("gram", "Tall, well-conditioned matrices from A^H A, and the others by LAPACK"),
      peer("lapack", Processor::cpu, "LAPACK's gesdd"),
      on_gpu("tuned", "Pivoted QR, then Jacobi with four columns in registers"),
      paper_design("pairs", "Plain Jacobi, a warp for each pair of columns"),
      paper_design("blocked", "Rotations on Gram matrices, in three kernels"),
      paper_design("fused", "The same in one kernel: the paper's design"),
      peer("gesvdj-batched", Processor::gpu, "cuSOLVER's batched Jacobi, up to 32 x 32")
          .tagged(Cusolver::gesvdj_batched),
      peer("gesvdj", Processor::gpu, "cuSOLVER's Jacobi for larger matrices, one call each")
          .tagged(Cusolver::gesvdj),
      peer("gesvda", Processor::gpu, "cuSOLVER's approximate gesvdaStridedBatched")
          .tagged(Cusolver::gesvda),
      peer("gesvdp", Processor::gpu, "cuSOLVER's polar decomposition, one call each")
          .tagged(Cusolver::gesvdp),
      peer("syev-batched", Processor::gpu, "cuSOLVER's XsyevBatched on A^H A, for tall matrices")
          .tagged(Cusolver::syev_batched)};
  workload.bind("reference",
                each_matrix([](const auto&... all) { reference::jacobi_svd(all...); }));
  workload.bind("gram",
                each_matrix([](const auto& all, auto i, auto) { reference::gram_svd(all, i); }));
  workload.bind("lapack",
                each_matrix([](const auto& all, auto i, auto) { reference::lapack_svd(all, i); }));
  workload.porting = {.outputs = {{"u, s, v", "As above. With vectors=false, s alone"}},
                      .sizes = {"batch", "n", "m"}};
}

}  // namespace reprise::harness::svd_adapter
