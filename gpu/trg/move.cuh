// One move: the matrix Q, its leading eigenvectors U, and the contraction of two sites with them.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "gpu/trg/blocks.hpp"
#include "gpu/trg/hotrg.hpp"
#include "gpu/trg/libraries.hpp"
#include "gpu/trg/subspace.cuh"

namespace reprise::gpu::trg_kernels {

// Elements in each of the working arrays. As doubles, they can be sized for any plan.
struct Capacities {
  Capacities(const HotrgPlan& plan, int element_bytes);

  double tensor = 0;  // Two of these hold the two sites, regrouped.
  double slices = 0;  // Two of these hold X and Y.
  double result = 0;
  double isometry = 0;
  double pairs = 0;  // Q's side.

  double total() const { return 2 * tensor + 2 * slices + result + isometry; }
};

// The arrays that a move works in. Between moves, they are free.
template <class T>
struct Workspace {
  Workspace(const HotrgPlan& plan, Arena& arena);

  Capacities capacities;
  T* upper;
  T* lower;
  T* x;
  T* y;  // Right after x, so that together they can hold Q in FP64.
  T* result;
  T* isometry;
  double* partials;
  SubspaceSolver subspace;
};

struct Truncation {
  Leg leg;  // The new one.
  std::vector<double> spectrum;
  double discarded = 0;
};

template <class T>
class Mover {
 public:
  Mover(const HotrgPlan& plan, const Workspace<T>& space, const Blas& blas);

  // Finds U, and keeps it for the calls below.
  Truncation truncate(const T* tensor, const Legs& legs, std::int64_t kept);
  // Writes the new tensors. Each of the `count` is in turn the upper site, and the first the lower.
  void contract(const T* tensors, int count, const Legs& legs, const Leg& new_leg, T* next) const;
  // As U[a, b, i] in C order.
  void write_isometry(const Legs& legs, const Leg& new_leg, T* isometry) const;

 private:
  MatrixLayout half_environment(const T* tensor, const Legs& legs, bool is_upper, T* half) const;
  std::vector<Sector> environment(const T* tensor, const Legs& legs) const;
  std::vector<Eigenpairs> solve(const std::vector<Sector>& sectors, double trace,
                                std::int64_t kept);

  HotrgDesign design_;
  const Workspace<T>& space_;
  const Blas& blas_;
  std::optional<DenseSolver> dense_;
};

}  // namespace reprise::gpu::trg_kernels
