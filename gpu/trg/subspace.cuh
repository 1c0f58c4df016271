// The leading eigenvectors of a block-diagonal, positive semidefinite matrix, by subspace
// iteration. A dense solver costs D^6 operations, few of them in matrix products; this costs D^5.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "gpu/support/kernel.cuh"
#include "gpu/trg/blocks.hpp"
#include "gpu/trg/libraries.hpp"
#include "reference/trg/network.hpp"

namespace reprise::gpu::trg_kernels {

// One block on the diagonal: symmetric, column-major and not empty.
struct Sector {
  double* matrix = nullptr;
  std::int64_t size = 0;
  int charge = 0;
};

// How many of the `kept` largest values of all lie in each sector.
Leg share_out(const std::vector<Eigenpairs>& sectors, std::int64_t kept);

class SubspaceSolver {
 public:
  // Has room for the matrix of each of the schedule's moves.
  SubspaceSolver(const trg::Schedule& schedule, int sectors, Arena& arena);

  // The `kept` largest pairs, and a few more. Those have |Q u - value u| below `tolerance` times
  // the largest value. Returns nothing if the spectrum is too flat to get there soon. Either way,
  // the matrices are left with a few rounding errors of `trace` added to their diagonals.
  std::optional<std::vector<Eigenpairs>> solve(const Blas& blas, const std::vector<Sector>& sectors,
                                               double trace, std::int64_t kept,
                                               double tolerance) const;

 private:
  class Iteration;

  int sectors_;
  double* panels_[3];  // Each holds all sectors' vectors.
  double* squares_[2];
  double* values_;
  double* residuals_;
  double* overlaps_;
  std::int32_t* widths_;
  std::int32_t* sweeps_;
  void* svd_scratch_;
};

}  // namespace reprise::gpu::trg_kernels
