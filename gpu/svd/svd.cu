// The tuned SVD, in four steps:
//   1. A P = Q R by Householder QR with column pivoting. Q is thrown away, and X = P R^H kept.
//      A tall matrix that is well-conditioned gets its R from cholesky.cuh instead.
//   2. Jacobi sweeps make X's columns orthogonal. Since X X^H = A^H A, they are then V diag(s).
//   3. The columns are measured, sorted and normalised.
//   4. U is the Q of A V, whose columns are already orthogonal to within u |A|.
// So no rotation is ever accumulated, which halves a sweep's work and memory. Pivoting grades X,
// so that any spectrum needs few sweeps, and a tall matrix is swept as a small square one.
#include "gpu/svd/cholesky.cuh"
#include "gpu/svd/extract.cuh"
#include "gpu/svd/graded.cuh"
#include "gpu/svd/jacobi.cuh"
#include "gpu/svd/left_tiled.cuh"
#include "gpu/svd/svd.hpp"

namespace reprise::gpu {
namespace svd_kernels {
namespace {

template <class T, bool Spills, int Lanes>
__global__ void __launch_bounds__(team_thread_limit(Spills))
    precondition_kernel(Job<T> job, TeamLayout<T> layout, T* x, Queue* queue, bool after_cholesky) {
  const Team<T, Spills> team(layout);
  if (team.member == 0 && team.matrix == 0) *queue = {};
  if (after_cholesky && job.progress[team.matrix].rank > 0) return;
  const Size size = team.extent(job.size(team.matrix), {job.rows, job.columns});
  Progress progress = load_scaled(team, job, size);
  team.measure(size);
  progress.rank = factor_with_pivoting<Lanes>(team, size, job.cutoff);
  if (team.matrix >= job.batch) return;

  // The diagonal of R was never stored, and comes from the reflectors.
  T* ours = x + team.matrix * job.columns * job.columns;
  team.for_each({job.columns, job.columns}, true, [&](int i, int j) {
    if (i == j && i < progress.rank) return;
    const bool in_r = i < progress.rank && i < j && j < size.columns;
    ours[i * job.columns + (j < size.columns ? team.order[j] : j)] =
        in_r ? conjugate(team.column(j)[i]) : T{};
  });
  for (int k = team.member; k < progress.rank; k += team.threads) {
    const Reflector<T> h(team.column(k)[k], team.norms[k]);
    ours[k * job.columns + team.order[k]] = conjugate(h.diagonal);
  }
  if (team.member == 0) job.progress[team.matrix] = progress;
}

template <class T, int Lanes = 1>
auto precondition_kernel_for(const TeamLayout<T>& layout) {
  if constexpr (Lanes < warp_size) {
    if (layout.lanes > Lanes) return precondition_kernel_for<T, 2 * Lanes>(layout);
  }
  if constexpr (Lanes >= min_spilling_lanes) {
    if (layout.spilled > 0) return &precondition_kernel<T, true, Lanes>;
  }
  return &precondition_kernel<T, false, Lanes>;
}

// Leaves V in `x`, row-major, for the next kernel.
template <class T, bool Spills>
__global__ void __launch_bounds__(team_thread_limit(Spills))
    right_kernel(Job<T> job, TeamLayout<T> layout, T* x) {
  await_earlier_kernels();
  const Team<T, Spills> team(layout);
  const Size whole{job.columns, job.columns};
  const Size own{job.size(team.matrix).columns, job.size(team.matrix).values()};
  const Size size = team.extent(own, whole);
  const std::int64_t matrix = min(team.matrix, job.batch - 1);
  T* ours = x + matrix * job.columns * job.columns;
  const auto column_at = [&](int j) { return ours + j * job.columns; };

  team.measure(size, column_at);
  write_values(team, job, size.columns);
  if (job.left.data == nullptr && job.right.data == nullptr) return;
  gather_unit_columns(team, size, job.cutoff > 0 ? 0 : own.columns, column_at);
  if (team.matrix >= job.batch) return;

  if (job.right.data != nullptr) team.store(job.right, whole, own);
  if (job.left.data == nullptr) return;
  team.for_each(whole, true, [&](int i, int j) {
    ours[i * job.columns + j] = i < own.rows && j < own.columns ? team.column(j)[i] : T{};
  });
}

template <class T, bool Spills>
__global__ void __launch_bounds__(team_thread_limit(Spills))
    left_kernel(Job<T> job, TeamLayout<T> layout, T* x) {
  await_earlier_kernels();
  const Team<T, Spills> team(layout);
  if (Spills && mend_for(job, team.matrix) != Mend::householder) return;
  const Size whole{job.rows, job.columns};
  const Size own = job.size(team.matrix);
  const Size size = team.extent({own.rows, own.values()}, whole);
  T* ours = x + min(team.matrix, job.batch - 1) * job.columns * job.columns;
  load_scaled(team, job, team.extent(own, whole));
  multiply_in_place(team, size, own.columns, ours, job.columns);
  team.measure(size);
  if constexpr (Spills) {
    orthonormalise(team, size);
  } else {
    make_left_vectors(team, size, own.values(), ours, job.columns);
  }
  if (team.matrix < job.batch) team.store(job.left, whole, {own.rows, own.values()});
}

template <class T>
struct Workspace {
  Workspace(const svd::Shape& shape, Arena& arena)
      : tall(std::max(shape.rows, shape.columns), shape.values()),
        square(shape.values(), shape.values(), 8),
        progress(arena.take<Progress>(shape.batch)),
        queue(arena.take<Queue>(1)),
        x(arena.take<T>(shape.batch * shape.values() * shape.values())),
        graded(shape, arena) {
    // The tiled products use the same memory, for a copy as large as A.
    const std::int64_t copy = tall.spilled > 0 ? shape.batch * shape.rows * shape.columns : 0;
    tall.spill = square.spill = arena.take<T>(
        std::max({copy, tall.spill_elements(shape.batch), square.spill_elements(shape.batch)}));
  }

  TeamLayout<T> tall;
  TeamLayout<T> square;
  Progress* progress;
  Queue* queue;
  T* x;
  GradedSpace<T> graded;
};

template <class T>
void run(Job<T> job, const Workspace<T>& space, bool mends_graded, cudaStream_t stream) {
  job.progress = space.progress;
  const auto& [tall, square, progress, queue, x, graded] = space;
  const bool tries_cholesky = suits_cholesky(job);
  if (tries_cholesky)
    launch(cholesky_kernel<T>, {job.batch, gram_threads, sizeof(Squares<T>)}, stream, job, x);
  launch(precondition_kernel_for(tall), tall.grid(job.batch), stream, job, tall, x, queue,
         tries_cholesky);
  orthogonalise_columns(job, x, queue, stream);
  launch_early(square.spilled > 0 ? right_kernel<T, true> : right_kernel<T, false>,
               square.grid(job.batch), stream, job, square, x);
  if (job.left.data != nullptr) {
    if (tall.spilled > 0) queue_tiled_products(job, x, tall.spill, stream);
    launch_early(tall.spilled > 0 ? left_kernel<T, true> : left_kernel<T, false>,
                 tall.grid(job.batch), stream, job, tall, x);
  }
  if (mends_graded)
    launch_early(graded_kernel<T>, {graded.blocks, graded_threads}, stream, job, graded);
}

}  // namespace
}  // namespace svd_kernels

template <class T>
std::int64_t svd_scratch_bytes(const svd::Shape& shape) {
  svd_kernels::validate(shape);
  Arena arena;
  const svd_kernels::Workspace<OnDevice<T>> counted(shape, arena);
  return arena.used();
}

template <class T>
void batched_svd(const svd::Batch<T>& batch, const svd::Options& options, void* scratch,
                 cudaStream_t stream) {
  const auto job = svd_kernels::make_job(batch, options);
  Arena arena(scratch);
  svd_kernels::run(job, {batch.shape, arena}, options.keeps_tiny_values && options.cutoff == 0,
                   stream);
}

#define REPRISE_INSTANTIATE(T)                                   \
  template std::int64_t svd_scratch_bytes<T>(const svd::Shape&); \
  template void batched_svd(const svd::Batch<T>&, const svd::Options&, void*, cudaStream_t);
REPRISE_FOR_EACH_SCALAR(REPRISE_INSTANTIATE)

}  // namespace reprise::gpu
