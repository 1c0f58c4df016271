// Two kernels share one inner step. A small matrix stays in one block's shared memory for all
// its sweeps. A larger one is cut into panels, and blocks take pairs of panels from a queue.
#include <algorithm>
#include <bit>

#include "gpu/support/fetch.cuh"
#include "gpu/support/kernel.cuh"
#include "gpu/svd/jacobi.cuh"
#include "gpu/svd/quad.cuh"

namespace reprise::gpu::svd_kernels {
namespace {

constexpr int max_threads = 256;
// Narrow enough that two blocks share a multiprocessor, so one computes while the other copies.
constexpr int widest_panel = 16;

template <class T, class Quad>
struct PanelLayout {
  constexpr PanelLayout(int rows, int columns)
      : length(Quad::length_for(rows)),
        columns(columns),
        gap(Quad::lanes * sizeof(T) < 128 ? Quad::lanes : 0) {}

  constexpr int elements() const { return columns * length + columns / 2 * gap; }
  constexpr int bytes() const { return elements() * sizeof(T) + columns * sizeof(Real<T>); }
  constexpr int threads() const { return columns / 4 * Quad::lanes; }

  __device__ Panel<T> at(char* memory) const {
    T* values = reinterpret_cast<T*>(memory);
    return {values, reinterpret_cast<Real<T>*>(values + elements()), Quad::length_for(length), gap};
  }

  int length;
  int columns;  // A multiple of 4.
  int gap;
};

// All pairs among the first `columns` of the panel. Returns whether a rotation mattered.
template <class Quad, class T>
__device__ bool sweep_all_pairs(const Panel<T>& panel, int columns, int table, bool wanted) {
  const int blocks = columns / 2;
  const bool present = wanted && table < blocks / 2;
  const bool warp_has_work = __any_sync(all_lanes, present);
  bool mattered = false;
  for (int round = 0; round < blocks - 1; ++round) {
    if (warp_has_work) {
      const auto [first, second] = round_robin(blocks, round, table);
      Meeting<T, Quad> meeting(panel, present);
      meeting.template take<0>(first, round == 0);
      meeting.template take<1>(second, round == 0);
      if (round == 0) meeting.rotate_within_blocks();
      meeting.rotate_across_blocks();
      meeting.template put_back<0>(first);
      meeting.template put_back<1>(second);
      mattered |= meeting.mattered();
    }
    __syncthreads();
  }
  return mattered;
}

// Each column of the panel's first half, which stays in registers, with each of its second.
// `columns` is a power of two.
template <class Quad, class T>
__device__ bool sweep_across_halves(const Panel<T>& panel, int columns, int table) {
  const int tables = columns / 4;
  Meeting<T, Quad> meeting(panel, true);
  meeting.template take<0>(table, true);
  for (int round = 0; round < tables; ++round) {
    const int guest = tables + ((table + round) & (tables - 1));
    meeting.template take<1>(guest, round == 0);
    meeting.rotate_across_blocks();
    meeting.template put_back<1>(guest);
    if (round == tables - 1) meeting.template put_back<0>(table);
    __syncthreads();
  }
  return meeting.mattered();
}

// `team` threads serve one matrix: the whole block, or a part of its one warp.
template <class T, class Quad>
__global__ void __launch_bounds__(max_threads, 2)
    resident_kernel(Job<T> job, T* x, PanelLayout<T, Quad> layout, int team) {
  const int member = threadIdx.x % team;
  const int teams = blockDim.x / team;
  const std::int64_t first_matrix = std::int64_t{blockIdx.x} * teams;
  const std::int64_t matrix = first_matrix + threadIdx.x / team;
  const bool present = matrix < job.batch;
  const int side = job.columns;
  const int columns = teams == 1 ? (job.progress[matrix].rank + 3) / 4 * 4 : layout.columns;

  // The block copies its matrices together, so that the accesses coalesce.
  const auto for_each_element = [&](const auto& body) {
    constexpr int length = Quad::length_for(0);
    for (int t = 0; t < teams && first_matrix + t < job.batch; ++t) {
      const Panel<T> panel = layout.at(shared_memory() + t * layout.bytes());
      T* source = x + (first_matrix + t) * side * side;
#pragma unroll 4
      for (int n = threadIdx.x; n < columns * length; n += blockDim.x) {
        const int i = n % length;
        const int j = n / length;
        body(panel.column(j)[i], i < side && j < side ? source + j * side + i : nullptr);
      }
    }
  };
  for_each_element([](T& held, const T* stored) { fetch(held, stored, stored != nullptr); });
  finish_fetches();

  const Panel<T> panel = layout.at(shared_memory() + threadIdx.x / team * layout.bytes());
  const unsigned teammates = teams == 1 ? 0 : ((1U << team) - 1) << (threadIdx.x - member);
  int busy_sweeps = 0;
  for (bool busy = present; __syncthreads_or(busy && busy_sweeps < job.max_sweeps) != 0;) {
    const bool mattered = sweep_all_pairs<Quad>(panel, columns, member / Quad::lanes, busy);
    busy = (teams == 1 ? __syncthreads_or(mattered)
                       : __ballot_sync(all_lanes, mattered) & teammates) != 0;
    busy_sweeps += busy ? 1 : 0;
  }

  for_each_element([](const T& held, T* stored) {
    if (stored != nullptr) *stored = held;
  });
  if (present && member == 0) job.progress[matrix].busy_sweeps = busy_sweeps;
}

// One pair of panels of one matrix.
struct Visit {
  std::int64_t matrix;  // Negative when no work is left.
  int sweep;
  int round;
  int table;
};

// Tickets run through tables, matrices, rounds and sweeps, in that order. A visit waits for its
// matrix's previous round, whose tickets are older and so in the hands of running blocks: there
// is no deadlock, and no barrier across the grid to leave multiprocessors idle.
template <class T>
__device__ Visit take_visit(const Job<T>& job, Queue* queue, int panels) {
  const int tables = panels / 2;
  const auto batch = static_cast<unsigned long long>(job.batch);
  while (atomicAdd(&queue->finished_matrices, 0) < batch) {
    const unsigned long long ticket = atomicAdd(&queue->next_ticket, 1);
    const auto step = static_cast<int>(ticket / tables / batch);
    const Visit visit{static_cast<std::int64_t>(ticket / tables % batch), step / (panels - 1),
                      step % (panels - 1), static_cast<int>(ticket % tables)};
    if (visit.sweep >= job.max_sweeps) break;

    Progress& progress = job.progress[visit.matrix];
    while (atomicAdd(&progress.visits, 0) < step * tables) __nanosleep(100);
    __threadfence();
    const int idle_sweeps = visit.sweep - atomicAdd(&progress.busy_sweeps, 0);
    if (idle_sweeps <= 0) return visit;
    if (idle_sweeps == 1 && visit.round == 0 && visit.table == 0) {
      atomicAdd(&queue->finished_matrices, 1);
    }
    atomicAdd(&progress.visits, 1);
  }
  return {-1, 0, 0, 0};
}

template <class T, class Quad>
__global__ void __launch_bounds__(max_threads, 2)
    panel_kernel(Job<T> job, T* x, PanelLayout<T, Quad> layout, int panels, Queue* queue) {
  __shared__ Visit visit;
  const Panel<T> panel = layout.at(shared_memory());
  const int side = job.columns;
  const int width = layout.columns / 2;
  while (true) {
    if (threadIdx.x == 0) visit = take_visit(job, queue, panels);
    __syncthreads();
    if (visit.matrix < 0) return;

    const Match match = round_robin(panels, visit.round, visit.table);
    T* source = x + visit.matrix * side * side;
    const auto for_each_element = [&](const auto& body) {
      for (int j = warp_index(); j < layout.columns; j += blockDim.x / warp_size) {
        const int from = j < width ? match.first * width + j : (match.second - 1) * width + j;
#pragma unroll 8
        for (int i = lane_index(); i < panel.length; i += warp_size) {
          body(panel.column(j)[i], i < side && from < side ? source + from * side + i : nullptr);
        }
      }
    };
    for_each_element([](T& held, const T* stored) { fetch(held, stored, stored != nullptr); });
    finish_fetches();

    // The pairs within a panel are due once a sweep, and each panel is in one visit of a round.
    const int table = threadIdx.x / Quad::lanes;
    const bool mattered = visit.round == 0
                              ? sweep_all_pairs<Quad>(panel, layout.columns, table, true)
                              : sweep_across_halves<Quad>(panel, layout.columns, table);
    for_each_element([](const T& held, T* stored) {
      if (stored != nullptr) *stored = held;
    });
    const bool busy = __syncthreads_or(mattered) != 0;
    if (threadIdx.x == 0) {
      Progress& progress = job.progress[visit.matrix];
      if (busy) atomicMax(&progress.busy_sweeps, visit.sweep + 1);
      __threadfence();
      atomicAdd(&progress.visits, 1);
    }
  }
}

template <class T, class Quad>
void launch_resident(const Job<T>& job, T* x, PanelLayout<T, Quad> layout, cudaStream_t stream) {
  const int needed = layout.threads();
  const int team = needed < warp_size ? std::bit_ceil<unsigned>(needed)
                                      : ceil_div(needed, warp_size) * warp_size;
  const int teams = std::max(1, warp_size / team);
  launch(resident_kernel<T, Quad>,
         {ceil_div(job.batch, teams), team * teams, layout.bytes() * teams}, stream, job, x, layout,
         team);
}

template <class T, class Quad>
void launch_panels(const Job<T>& job, T* x, Queue* queue, cudaStream_t stream) {
  const int shared_bytes = max_shared_bytes();
  PanelLayout<T, Quad> layout(job.columns, 2 * widest_panel);
  while (layout.bytes() > shared_bytes && layout.columns > 4) layout.columns /= 2;
  const int panels = 2 * ceil_div(job.columns, layout.columns);
  const auto blocks =
      std::min<std::int64_t>(job.batch * panels / 2, blocks_per_wave(layout.threads()));
  launch(panel_kernel<T, Quad>, {blocks, layout.threads(), layout.bytes()}, stream, job, x, layout,
         panels, queue);
}

// The fewest lanes whose registers hold a column: each rotation's scalar work is then shared by
// the most elements.
template <class T, int Lanes>
void dispatch(const Job<T>& job, T* x, Queue* queue, cudaStream_t stream) {
  using Quad = HeldQuad<T, Lanes>;
  const PanelLayout<T, Quad> whole(job.columns, ceil_div(job.columns, 4) * 4);
  if (job.columns > whole.length) {
    if constexpr (Lanes < warp_size) {
      dispatch<T, 2 * Lanes>(job, x, queue, stream);
    } else {
      launch_panels<T, StreamedQuad<T>>(job, x, queue, stream);
    }
  } else if constexpr (Lanes < 16) {
    launch_resident(job, x, whole, stream);
  } else if constexpr (Lanes == 16) {
    whole.threads() <= max_threads&& whole.bytes() <= max_shared_bytes()
        ? launch_resident(job, x, whole, stream)
        : launch_panels<T, Quad>(job, x, queue, stream);
  } else {
    launch_panels<T, Quad>(job, x, queue, stream);
  }
}

}  // namespace

template <class T>
void orthogonalise_columns(const Job<T>& job, T* x, Queue* queue, cudaStream_t stream) {
  dispatch<T, 1>(job, x, queue, stream);
}

template void orthogonalise_columns(const Job<float>&, float*, Queue*, cudaStream_t);
template void orthogonalise_columns(const Job<double>&, double*, Queue*, cudaStream_t);
template void orthogonalise_columns(const Job<Complex<float>>&, Complex<float>*, Queue*,
                                    cudaStream_t);
template void orthogonalise_columns(const Job<Complex<double>>&, Complex<double>*, Queue*,
                                    cudaStream_t);

}  // namespace reprise::gpu::svd_kernels
