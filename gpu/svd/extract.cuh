// From orthogonal columns to singular values and vectors.
#pragma once

#include "gpu/svd/householder.cuh"

namespace reprise::gpu::svd_kernels {

// Sorts the columns by team.norms into team.order, and writes the singular values and the outcome.
// Ends with a barrier.
template <class T, bool Spills>
__device__ void write_values(const Team<T, Spills>& team, const Job<T>& job, int columns) {
  const bool present = team.matrix < job.batch;
  const Progress progress = job.progress[min(team.matrix, job.batch - 1)];
  const PowerOfTwo<Real<T>> unscale(-progress.exponent);
  for (int j = team.member; j < job.columns; j += team.threads) {
    const Real<T> norm = j < columns ? team.norms[j] : 0;
    int place = j < columns ? 0 : j;
    for (int other = 0; other < columns && j < columns; ++other) {
      place += team.norms[other] > norm || (team.norms[other] == norm && other < j) ? 1 : 0;
    }
    team.order[place] = j;
    if (!present) continue;
    const Real<T> value = norm < zero_below_squared<T> ? 0 : unscale.times(sqrt(norm));
    job.s[team.matrix * job.columns + place] = progress.finite ? value : Real<T>(NAN);
    if (place == 0) job.sweeps[team.matrix] = outcome(job, progress, value);
  }
  __syncthreads();
}

// Fills the team's matrix with column_at(j), in the sorted order and at unit length. If one of the
// first `needed` is zero, it is replaced by a vector orthogonal to the rest. Ends with a barrier.
template <class T, bool Spills, class ColumnAt>
__device__ void gather_unit_columns(const Team<T, Spills>& team, Size size, int needed,
                                    const ColumnAt& column_at) {
  bool deficient = false;
  team.for_each_column(0, size.columns, [&](int place, bool present) {
    const int j = team.order[place];
    const bool is_zero = team.norms[j] < zero_below_squared<T>;
    const Real<T> scale = is_zero ? 0 : inverse_root(team.norms[j]);
    deficient |= is_zero && place < needed;
    const T* from = column_at(j);
    T* to = team.column(place);
#pragma unroll 4
    for (int i = team.lane; i < size.rows && present; i += team.lanes) to[i] = from[i] * scale;
  });
  if (__syncthreads_or(deficient ? 1 : 0) == 0) return;
  team.measure(size);
  orthonormalise(team, size);
}

}  // namespace reprise::gpu::svd_kernels
