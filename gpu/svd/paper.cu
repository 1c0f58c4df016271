// One-sided Jacobi as the paper has it: the columns of A are rotated until they are orthogonal, and
// the same rotations turn the identity into V. The two are kept as one matrix, with V below A.
#include "gpu/svd/extract.cuh"
#include "gpu/svd/gram.cuh"
#include "gpu/svd/paper.hpp"

namespace reprise::gpu {
namespace svd_kernels {
namespace {

// A team whose whole matrix is its part of `stacked`, which lies in global memory.
template <class T>
TeamLayout<T> in_place(TeamLayout<T> layout, const Stacked<T>& stacked) {
  layout.pitch = stacked.length;
  layout.spilled = layout.columns;
  layout.spill = stacked.values;
  layout.bytes = layout.matrix_offset;
  return layout;
}

template <class T>
__global__ void __launch_bounds__(max_team_threads) start_kernel(Job<T> job, TeamLayout<T> layout) {
  const Team<T, true> team(layout);
  const Progress progress = load_scaled(team, job, {job.rows, job.columns});
  team.for_each({layout.pitch - job.rows, job.columns}, false,
                [&](int i, int j) { team.column(j)[job.rows + i] = from_real<T>(i == j ? 1 : 0); });
  if (team.member == 0) job.progress[team.matrix] = progress;
}

// A block for each matrix, which it keeps in shared memory if it fits.
template <class T>
__global__ void __launch_bounds__(max_team_threads)
    pairs_kernel(Job<T> job, Stacked<T> stacked, bool fits) {
  const std::int64_t elements = std::int64_t{stacked.length} * job.columns;
  T* home = stacked.column(blockIdx.x, 0);
  T* values = fits ? reinterpret_cast<T*>(shared_memory()) : home;
  for (std::int64_t n = threadIdx.x; fits && n < elements; n += blockDim.x) values[n] = home[n];
  __syncthreads();

  const int players = (job.columns + 1) / 2 * 2;
  int busy_sweeps = 0;
  for (bool rotated = true; rotated && busy_sweeps < job.max_sweeps; busy_sweeps += rotated) {
    rotated = false;
    for (int round = 0; round < players - 1; ++round) {
      for (int table = warp_index(); table < players / 2; table += blockDim.x / warp_size) {
        const auto [p, q] = round_robin(players, round, table);
        if (max(p, q) >= job.columns) continue;
        T* x = values + std::int64_t{p} * stacked.length;
        T* y = values + std::int64_t{q} * stacked.length;
        Pair<T> pair{};
        for (int i = lane_index(); i < job.rows; i += warp_size) {
          pair = {add_square(x[i], pair.a), add_square(y[i], pair.b),
                  multiply_add(conjugate(x[i]), y[i], pair.g)};
        }
        pair = {warp_sum(pair.a), warp_sum(pair.b), group_sum(pair.g, warp_size)};
        if (!paper_rotates(pair)) continue;
        rotated = true;
        const Rotation<T> rotation = rotation_for(pair);
        for (int i = lane_index(); i < stacked.length; i += warp_size) rotation.apply(x[i], y[i]);
      }
      __syncthreads();
    }
    rotated = __syncthreads_or(rotated) != 0;
  }
  for (std::int64_t n = threadIdx.x; fits && n < elements; n += blockDim.x) home[n] = values[n];
  if (threadIdx.x == 0) job.progress[blockIdx.x].busy_sweeps = busy_sweeps;
}

enum class Stage { form, rotate, apply, all };

// A block for each pair of panels. Between separate stages, G and then W wait in `squares`.
template <class T, Stage Does>
__global__ void __launch_bounds__(gram_threads)
    gram_kernel(Job<T> job, Stacked<T> stacked, GramRound at, T* squares, int* busy_sweeps) {
  const int tables = at.panels / 2;
  const std::int64_t matrix = blockIdx.x / tables;
  Progress& progress = job.progress[matrix];
  if (progress.busy_sweeps < at.sweep) return;

  GramStep<T> step(stacked, matrix, job.columns, at, blockIdx.x % tables);
  T* square = squares + std::int64_t{blockIdx.x} * at.side * at.side;
  if constexpr (Does == Stage::form || Does == Stage::all) step.form_gram(job.rows);
  if constexpr (Does == Stage::form) step.store(step.gram, square);
  if constexpr (Does == Stage::rotate) step.load(step.gram, square);
  if constexpr (Does == Stage::rotate || Does == Stage::all) {
    const bool rotated = step.rotate_gram();
    if (rotated && threadIdx.x == 0) {
      atomicMax(&progress.busy_sweeps, at.sweep + 1);
      atomicMax(busy_sweeps, at.sweep + 1);
    }
    if (!rotated && Does == Stage::all) return;
  }
  if constexpr (Does == Stage::rotate) step.store(step.rotations, square);
  if constexpr (Does == Stage::apply) step.load(step.rotations, square);
  if constexpr (Does == Stage::apply || Does == Stage::all) step.apply_rotations();
}

// Rounding lets a column's norm drift alike in A and in V, so dividing by |V_j| mends both s and V.
template <class T>
__global__ void __launch_bounds__(team_thread_limit(true))
    finish_kernel(Job<T> job, TeamLayout<T> layout, Stacked<T> stacked) {
  const Team<T, true> team(layout);
  const Size size{job.rows, job.columns};
  const auto column_at = [&](int j) { return stacked.column(team.matrix, j); };
  if (stacked.length > job.rows) {
    team.measure({job.columns, job.columns}, [&](int j) { return column_at(j) + job.rows; });
    team.for_each({stacked.length, job.columns}, false, [&](int i, int j) {
      column_at(j)[i] = column_at(j)[i] * inverse_root(team.norms[j]);
    });
    __syncthreads();
  }
  team.measure(size, column_at);
  write_values(team, job, job.columns);
  if (job.right.data != nullptr) {
    team.for_each({job.columns, job.columns}, true, [&](int i, int j) {
      job.right(team.matrix, i, j) = column_at(team.order[j])[job.rows + i];
    });
  }
  if (job.left.data == nullptr) return;
  gather_unit_columns(team, size, job.columns, column_at);
  team.store(job.left, size, size);
}

template <class T>
struct PaperWorkspace {
  PaperWorkspace(const svd::Shape& shape, SvdDesign design, Arena& arena)
      : layout(std::max(shape.rows, shape.columns), shape.values()),
        side(std::clamp<int>(std::bit_ceil<unsigned>(shape.values()), 8, max_gram_side)),
        panels(2 * ceil_div(shape.values(), side)),
        progress(arena.take<Progress>(shape.batch)),
        busy_sweeps(arena.take<int>(1)),
        stacked(arena.take<T>(shape.batch * (shape.rows + shape.columns) * shape.values())),
        squares(arena.take<T>(design == SvdDesign::blocked ? shape.batch * panels / 2 * side * side
                                                           : 0)) {
    layout.threads = std::clamp(layout.threads, warp_size, team_thread_limit(true));
    layout.spill = arena.take<T>(layout.spill_elements(shape.batch));
  }

  TeamLayout<T> layout;
  int side;
  int panels;
  Progress* progress;
  int* busy_sweeps;
  T* stacked;
  T* squares;
};

template <class T>
void sweep_with_grams(const Job<T>& job, const Stacked<T>& stacked, const PaperWorkspace<T>& space,
                      SvdDesign design, cudaStream_t stream) {
  check(cudaMemsetAsync(space.busy_sweeps, 0, sizeof(int), stream));
  GramRound at{.side = space.side, .panels = space.panels};
  const int threads = std::max(warp_size, at.side * at.side / 4);
  const auto run = [&](auto kernel, int staged_rows) {
    at.staged_rows = staged_rows;
    launch(kernel, {job.batch * at.panels / 2, threads, GramStep<T>::shared_bytes(at)}, stream, job,
           stacked, at, space.squares, space.busy_sweeps);
  };
  const int piece = std::min(job.rows, gram_piece_rows);
  at.staged_rows = job.rows;
  const bool panels_fit = GramStep<T>::shared_bytes(at) <= max_shared_bytes() / 2;

  for (int busy_sweeps = 0; busy_sweeps == at.sweep && at.sweep < job.max_sweeps; ++at.sweep) {
    for (at.round = 0; at.round != at.panels - 1; ++at.round) {
      if (design == SvdDesign::fused) {
        run(gram_kernel<T, Stage::all>, panels_fit ? job.rows : piece);
      } else {
        run(gram_kernel<T, Stage::form>, piece);
        run(gram_kernel<T, Stage::rotate>, 0);
        run(gram_kernel<T, Stage::apply>, piece);
      }
    }
    check(cudaMemcpyAsync(&busy_sweeps, space.busy_sweeps, sizeof(int), cudaMemcpyDeviceToHost,
                          stream));
    check(cudaStreamSynchronize(stream));
  }
}

template <class T>
void run_paper(Job<T> job, const PaperWorkspace<T>& space, SvdDesign design, cudaStream_t stream) {
  job.progress = space.progress;
  const Stacked<T> stacked{space.stacked, job.columns,
                           job.rows + (job.right.data != nullptr ? job.columns : 0)};
  const TeamLayout<T> start = in_place(space.layout, stacked);
  launch(start_kernel<T>, start.grid(job.batch), stream, job, start);
  if (design == SvdDesign::pairs) {
    const std::int64_t bytes = std::int64_t{stacked.length} * job.columns * sizeof(T);
    const bool fits = bytes <= max_shared_bytes();
    const int threads = std::min((job.columns + 1) / 2 * warp_size, max_team_threads);
    launch(pairs_kernel<T>, {job.batch, threads, fits ? bytes : 0}, stream, job, stacked, fits);
  } else {
    sweep_with_grams(job, stacked, space, design, stream);
  }
  launch(finish_kernel<T>, space.layout.grid(job.batch), stream, job, space.layout, stacked);
}

}  // namespace
}  // namespace svd_kernels

template <class T>
std::int64_t paper_svd_scratch_bytes(const svd::Shape& shape, SvdDesign design) {
  svd_kernels::validate(shape);
  Arena arena;
  const svd_kernels::PaperWorkspace<OnDevice<T>> counted(shape, design, arena);
  return arena.used();
}

template <class T>
void paper_svd(const svd::Batch<T>& batch, const svd::Options& options, SvdDesign design,
               void* scratch, cudaStream_t stream) {
  if (batch.sizes != nullptr) throw std::invalid_argument("paper_svd: the batch is ragged");
  const auto job = svd_kernels::make_job(batch, options);
  Arena arena(scratch);
  svd_kernels::run_paper(job, {batch.shape, design, arena}, design, stream);
}

#define REPRISE_INSTANTIATE(T)                                                         \
  template std::int64_t paper_svd_scratch_bytes<T>(const svd::Shape&, SvdDesign);      \
  template void paper_svd(const svd::Batch<T>&, const svd::Options&, SvdDesign, void*, \
                          cudaStream_t);
REPRISE_FOR_EACH_SCALAR(REPRISE_INSTANTIATE)

}  // namespace reprise::gpu
