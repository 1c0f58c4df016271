// Beside the convolution, a step is one pass over psi for each axis. The sweeps commute, so the
// rows go first, with the potential, and x last, with the next step's density and norm.
#include <cub/device/device_reduce.cuh>

#include "gpu/gpe/dipoles.cuh"
#include "gpu/gpe/graph.hpp"
#include "gpu/gpe/lines.cuh"

namespace reprise::gpu::gpe_kernels {
namespace {

constexpr int steps_per_graph = 10;

enum class Pass {
  borders,  // Only stores the spills between the tiles of long lines.
  solve,
  solve_and_weigh,
  weigh,  // Only writes the density, and each block's part of the norm.
};

// In imaginary time, psi and Phi are still to be divided by the norm and its square.
struct Potential {
  Mesh mesh;
  gpe::Couplings couplings;
  const double* phi;
  const double* atoms;
};

// Among each group of threads that is as large as a chunk.
template <class T>
__device__ void transpose(Chunk<T>& values) {
  constexpr int length = chunk_points<T>;
  auto* rows = reinterpret_cast<T(*)[length + 1]>(shared_memory());
  const unsigned column = threadIdx.x % length;
#pragma unroll
  for (int i = 0; i < length; ++i) rows[threadIdx.x - column + i][column] = values[i];
  __syncwarp();
#pragma unroll
  for (int i = 0; i < length; ++i) values[i] = rows[threadIdx.x][i];
  __syncwarp();
}

// A thread reads and writes one point of each of the tile's rows, and solves a chunk of one of
// them.
template <class T, Pass pass>
__global__ __launch_bounds__(most_tile_points, 2) void sweep_rows(T* psi, Lines<T> lines,
                                                                  Potential potential) {
  constexpr int length = chunk_points<T>;
  const Place place = lines.place();
  if (pass == Pass::borders && !__any_sync(all_lanes, lines.is_border(place))) return;
  const int point = place.tile_start * length + static_cast<int>(threadIdx.x);
  const int64_t first_row = place.line - threadIdx.x % length;
  const auto rows = static_cast<int>(
      point < lines.points ? std::min<int64_t>(length, lines.count - first_row) : 0);
  const int64_t first = first_row * lines.points + point;

  const auto& [mesh, couplings, phi, atoms] = potential;
  Chunk<T> values{};
  std::array<double, length> fields{};
#pragma unroll
  for (int i = 0; i < length; ++i) {
    if (i < rows) values[i] = psi[first + i * lines.points];
    if (i < rows && couplings.dipolar != 0) fields[i] = phi[first + i * lines.points];
  }

  const double scale = is_complex_v<T> ? 1 : rsqrt(*atoms);
  const Site own_row = Mesh::site_in(place.line, mesh.sides[1].points, 1);
  const double own_row_trap = mesh.sides[0].trap(own_row[0]) + mesh.sides[1].trap(own_row[1]);
  const double point_trap = mesh.sides[2].trap(point);
#pragma unroll
  for (int i = 0; i < length; ++i) {
    const double trap = point_trap + __shfl_sync(all_lanes, own_row_trap, i, length);
    const double pairs = couplings.contact * squared(values[i]) + couplings.dipolar * fields[i];
    values[i] = values[i] * scale * propagator<T>(mesh.time_step * (trap + scale * scale * pairs));
  }

  transpose(values);
  if constexpr (pass == Pass::borders) {
    lines.store_spill(values, place);
  } else {
    lines.solve(values, place);
    transpose(values);
#pragma unroll
    for (int i = 0; i < length; ++i) {
      if (i < rows) psi[first + i * lines.points] = values[i];
    }
  }
}

struct Weighing {
  Mesh mesh;
  double* density;  // Null if the step has no dipoles.
  double* block_atoms;
};

// Neighbouring threads have neighbouring lines, so each reads its own chunk.
template <class T, Pass pass>
__global__ __launch_bounds__(most_tile_points, 2) void sweep_columns(T* psi, Lines<T> lines,
                                                                     Weighing weighing) {
  constexpr int length = chunk_points<T>;
  const Place place = lines.place();
  if (pass == Pass::borders && !lines.is_border(place)) return;
  const int64_t slab = place.line / lines.stride;
  const int64_t first =
      place.line + (slab * (lines.points - 1) + int64_t{place.chunk} * length) * lines.stride;
  Chunk<T> values{};
#pragma unroll
  for (int i = 0; i < length; ++i) {
    if (i < place.points) values[i] = psi[first + i * lines.stride];
  }

  if constexpr (pass == Pass::borders) lines.store_spill(values, place);
  if constexpr (pass == Pass::solve || pass == Pass::solve_and_weigh) {
    lines.solve(values, place);
#pragma unroll
    for (int i = 0; i < length; ++i) {
      if (i < place.points) psi[first + i * lines.stride] = values[i];
    }
  }
  if constexpr (pass == Pass::weigh || pass == Pass::solve_and_weigh) {
    const auto& [x, middle, last] = weighing.mesh.sides;
    double atoms = 0;
#pragma unroll
    for (int i = 0; i < length; ++i) {
      const double density = squared(values[i]);
      if (i < place.points && weighing.density != nullptr)
        weighing.density[first + i * lines.stride] = density;
      atoms = fma(x.weight(place.chunk * length + i), density, atoms);
    }
    if constexpr (!is_complex_v<T>) {
      const Site line = weighing.mesh.site(place.line);
      atoms = block_sum(__dmul_rn(atoms, middle.weight(line[1]) * last.weight(line[2])));
      if (threadIdx.x == 0) weighing.block_atoms[blockIdx.x] = atoms;
    }
  }
}

template <class T>
class TunedScheme : public Scheme {
 public:
  explicit TunedScheme(const Evolution<T>& evolution) : run_(evolution) {
    int64_t spills = 0;
    for (const Lines<T>& lines : lines_) spills = std::max(spills, lines.stored_spills());
    spills_ = DeviceBuffer<Spill<T>>(spills);
    for (Lines<T>& lines : lines_) lines.spills = spills_.data();

    std::size_t bytes = 0;
    check(cub::DeviceReduce::Sum(nullptr, bytes, block_atoms_.data(), atoms_.data(),
                                 block_atoms_.size()));
    sum_scratch_ = DeviceBuffer<char>(static_cast<int64_t>(bytes));

    const auto [ramp, held, last] = run_.schedule.steps;
    if (held >= steps_per_graph) graphs_[0] = record_steps(run_.couplings(ramp + held));
    if (last >= steps_per_graph) graphs_[1] = record_steps(run_.couplings(ramp + held + last));
  }

  void advance(int64_t done, int64_t count) override {
    const auto [ramp, held, last] = run_.schedule.steps;
    weigh<Pass::weigh>(run_.stream);
    for (const int64_t end = done + count; done < end;) {
      const bool is_last = done >= ramp + held;
      const int64_t alike = (is_last ? end : std::min(end, ramp + held)) - done;
      if (const Graph& graph = graphs_[is_last];
          graph && done >= ramp && alike >= steps_per_graph) {
        check(cudaGraphLaunch(graph.get(), run_.stream));
        done += steps_per_graph;
      } else {
        take_step(run_.couplings(++done), run_.stream);
      }
    }
  }

  void convolve() override { convolution_.apply(run_.field.data(), run_.stream); }

 private:
  Graph record_steps(gpe::Couplings couplings) const {
    return capture([&](cudaStream_t stream) {
      for (int i = 0; i < steps_per_graph; ++i) take_step(couplings, stream);
    });
  }

  void take_step(gpe::Couplings couplings, cudaStream_t stream) const {
    if (couplings.dipolar != 0) convolution_.apply(run_.field.data(), stream);
    const Potential potential{mesh_, couplings, run_.field.data(), atoms_.data()};
    if (lines_[2].tiles > 1) pass_over_rows<Pass::borders>(potential, stream);
    pass_over_rows<Pass::solve>(potential, stream);
    if (lines_[1].tiles > 1) pass_over_columns<Pass::borders>(1, stream);
    if (!mesh_.is_planar()) pass_over_columns<Pass::solve>(1, stream);
    if (lines_[0].tiles > 1) pass_over_columns<Pass::borders>(0, stream);
    weigh<Pass::solve_and_weigh>(stream);
  }

  // Both passes add in the same order, so a call goes on just as the one before it would have.
  template <Pass pass>
  void weigh(cudaStream_t stream) const {
    pass_over_columns<pass>(0, stream);
    if constexpr (!is_complex_v<T>) {
      std::size_t bytes = sum_scratch_.size();
      check(cub::DeviceReduce::Sum(sum_scratch_.data(), bytes, block_atoms_.data(), atoms_.data(),
                                   block_atoms_.size(), stream));
    }
  }

  template <Pass pass>
  void pass_over_rows(const Potential& potential, cudaStream_t stream) const {
    const Lines<T>& lines = lines_[2];
    const int64_t shared_bytes = int64_t{lines.threads()} * (chunk_points<T> + 1) * sizeof(T);
    launch(sweep_rows<T, pass>, {lines.blocks(), lines.threads(), shared_bytes}, stream, run_.psi,
           lines, potential);
  }

  template <Pass pass>
  void pass_over_columns(int axis, cudaStream_t stream) const {
    const Lines<T>& lines = lines_[axis];
    const bool has_dipoles = run_.schedule.held.dipolar != 0 || run_.schedule.last.dipolar != 0;
    launch(sweep_columns<T, pass>, {lines.blocks(), lines.threads()}, stream, run_.psi, lines,
           Weighing{mesh_, has_dipoles ? run_.field.data() : nullptr, block_atoms_.data()});
  }

  Lines<T> lines_along(int axis) const { return {mesh_, axis, run_.stiffness(axis)}; }

  const Evolution<T>& run_;
  const Mesh& mesh_ = run_.mesh;
  PackedConvolution convolution_{run_.model, run_.stream};
  std::array<Lines<T>, 3> lines_{lines_along(0), lines_along(1), lines_along(2)};
  DeviceBuffer<Spill<T>> spills_;
  DeviceBuffer<double> block_atoms_{lines_[0].blocks()};
  DeviceBuffer<double> atoms_{1};
  DeviceBuffer<char> sum_scratch_;
  std::array<Graph, 2> graphs_;  // Of the two stages whose couplings are constant.
};

}  // namespace

template <class T>
std::unique_ptr<Scheme> make_tuned_scheme(const Evolution<T>& evolution) {
  return std::make_unique<TunedScheme<T>>(evolution);
}

template std::unique_ptr<Scheme> make_tuned_scheme(const Evolution<double>&);
template std::unique_ptr<Scheme> make_tuned_scheme(const Evolution<Complex<double>>&);

}  // namespace reprise::gpu::gpe_kernels
