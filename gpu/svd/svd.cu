// The tuned SVD, in four kernels:
//   1. A P = Q R by Householder QR with column pivoting. Q is thrown away, and X = P R^H kept.
//   2. Jacobi sweeps make the columns of X orthogonal. Since X X^H = A^H A, they are then V
//   diag(s).
//   3. The columns are measured, sorted and normalised.
//   4. U is the Q of A V, whose columns are already orthogonal to within u |A|.
// So no rotation is ever accumulated, which halves a sweep's work and memory. Pivoting grades X,
// so that any spectrum needs few sweeps, and a tall matrix is swept as a small square one.
#include "gpu/svd/extract.cuh"
#include "gpu/svd/jacobi.cuh"
#include "gpu/svd/svd.hpp"

namespace reprise::gpu {
namespace jacobi {
namespace {

template <class T, bool Spills>
__global__ void __launch_bounds__(max_team_threads)
    precondition_kernel(Job<T> job, TeamLayout<T> layout, T* x, Queue* queue) {
  const Team<T, Spills> team(layout);
  const Size size = team.extent(job.size(team.matrix), {job.rows, job.columns});
  Progress progress = load_scaled(team, job, size);
  team.measure(size);
  progress.rank = factor_with_pivoting(team, size, job.cutoff);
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
  if (team.member == 0 && team.matrix == 0) *queue = {};
}

// Leaves V in `x` for the next kernel: row-major, and holding half of the matrix's scaling.
template <class T, bool Spills>
__global__ void __launch_bounds__(max_team_threads)
    right_kernel(Job<T> job, TeamLayout<T> layout, T* x) {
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
  const PowerOfTwo<Real<T>> scale(job.progress[matrix].exponent);
  team.for_each(own, true,
                [&](int i, int j) { ours[i * job.columns + j] = team.column(j)[i] * scale.first; });
}

// The team's matrix becomes A V, scaled. Each thread makes a tile of it, and neighbouring threads
// share their elements of A.
template <class T, bool Spills>
__device__ void multiply(const Team<T, Spills>& team, const Job<T>& job, const T* x, Size size) {
  constexpr int tile_rows = sizeof(T) == 16 ? 2 : 4;
  const std::int64_t matrix = min(team.matrix, job.batch - 1);
  const Progress progress = job.progress[matrix];
  const Size own = progress.finite ? job.size(team.matrix) : Size{0, 0};
  const Real<T> scale = PowerOfTwo<Real<T>>(progress.exponent).second;
  const int half = (size.columns + 1) / 2;
  const int tiles = (size.rows + tile_rows - 1) / tile_rows * half;

  for (int tile = team.member; tile < tiles; tile += team.threads) {
    const int top = tile / half * tile_rows;
    const int columns[2] = {tile % half, tile % half + half};
    const T* v = x + matrix * job.columns * job.columns;
    T sums[tile_rows][2] = {};
    const T* rows[tile_rows];
#pragma unroll
    for (int r = 0; r < tile_rows; ++r) rows[r] = &job.a(matrix, min(top + r, own.rows - 1), 0);
    const int terms = own.rows > 0 ? own.columns : 0;
#pragma unroll 4
    for (int k = 0; k < terms; ++k, v += job.columns) {
      const T factors[2] = {v[columns[0]], v[min(columns[1], job.columns - 1)]};
#pragma unroll
      for (int r = 0; r < tile_rows; ++r) {
        const T stored = rows[r][k * job.a.column_stride];
        const T a = job.adjoint ? conjugate(stored) : stored;
        sums[r][0] = multiply_add(a, factors[0], sums[r][0]);
        sums[r][1] = multiply_add(a, factors[1], sums[r][1]);
      }
    }
#pragma unroll
    for (int n = 0; n < 2 * tile_rows; ++n) {
      const int i = top + n / 2;
      const int j = columns[n % 2];
      if (i >= size.rows || j >= size.columns) continue;
      team.column(j)[i] = i < own.rows && j < own.values() ? sums[n / 2][n % 2] * scale : T{};
    }
  }
  __syncthreads();
}

// Normalising A V leaves cosines of about u times the condition number, in a k x k corner of what
// is judged as an m x m matrix. If A is tall and well conditioned, that is as good as a QR.
template <class T, bool Spills>
__device__ bool normalising_is_enough(const Team<T, Spills>& team, Size size) {
  if (!team.alone() || size.columns == 0) return false;
  const auto condition = static_cast<Real<T>>(min(8, size.rows / size.columns));
  const Real<T> smallest = team.norms[size.columns - 1];
  return smallest >= zero_below_squared<T> && team.norms[0] < condition * condition * smallest;
}

template <class T, bool Spills>
__global__ void __launch_bounds__(max_team_threads)
    left_kernel(Job<T> job, TeamLayout<T> layout, const T* x) {
  const Team<T, Spills> team(layout);
  const Size whole{job.rows, job.columns};
  const Size own{job.size(team.matrix).rows, job.size(team.matrix).values()};
  const Size size = team.extent(own, whole);
  multiply(team, job, x, size);
  team.measure(size);
  const bool enough = normalising_is_enough(team, size);
  __syncthreads();
  if (enough) {
    team.for_each_column(0, size.columns, [&](int j, bool present) {
      const Real<T> scale = 1 / sqrt(team.norms[j]);
      T* u = team.column(j);
      for (int i = team.lane; i < size.rows && present; i += team.lanes) u[i] = u[i] * scale;
    });
    __syncthreads();
  } else {
    orthonormalise(team, size);
  }
  if (team.matrix < job.batch) team.store(job.left, whole, own);
}

template <class T>
struct Workspace {
  Workspace(const svd::Shape& shape, Arena& arena)
      : tall(std::max(shape.rows, shape.columns), shape.values()),
        square(shape.values(), shape.values()),
        progress(arena.take<Progress>(shape.batch)),
        queue(arena.take<Queue>(1)),
        x(arena.take<T>(shape.batch * shape.values() * shape.values())) {
    tall.spill = square.spill = arena.take<T>(
        std::max(tall.spill_elements(shape.batch), square.spill_elements(shape.batch)));
  }

  TeamLayout<T> tall;
  TeamLayout<T> square;
  Progress* progress;
  Queue* queue;
  T* x;
};

template <class T>
void run(Job<T> job, const Workspace<T>& space, cudaStream_t stream) {
  job.progress = space.progress;
  const auto& [tall, square, progress, queue, x] = space;
  launch(tall.spilled > 0 ? precondition_kernel<T, true> : precondition_kernel<T, false>,
         tall.grid(job.batch), stream, job, tall, x, queue);
  orthogonalise_columns(job, x, queue, stream);
  launch(square.spilled > 0 ? right_kernel<T, true> : right_kernel<T, false>,
         square.grid(job.batch), stream, job, square, x);
  if (job.left.data == nullptr) return;
  launch(tall.spilled > 0 ? left_kernel<T, true> : left_kernel<T, false>, tall.grid(job.batch),
         stream, job, tall, x);
}

}  // namespace
}  // namespace jacobi

template <class T>
std::int64_t svd_scratch_bytes(const svd::Shape& shape) {
  jacobi::validate(shape);
  Arena arena;
  const jacobi::Workspace<OnDevice<T>> counted(shape, arena);
  return arena.used();
}

template <class T>
void batched_svd(const svd::Batch<T>& batch, const svd::Options& options, void* scratch,
                 cudaStream_t stream) {
  const auto job = jacobi::make_job(batch, options);
  Arena arena(scratch);
  jacobi::run(job, {batch.shape, arena}, stream);
}

#define REPRISE_INSTANTIATE(T)                                   \
  template std::int64_t svd_scratch_bytes<T>(const svd::Shape&); \
  template void batched_svd(const svd::Batch<T>&, const svd::Options&, void*, cudaStream_t);
REPRISE_FOR_EACH_SCALAR(REPRISE_INSTANTIATE)

}  // namespace reprise::gpu
