// An iteration moves about 160 bytes a voxel in seven passes. A coarse level takes four launches a
// cycle, until the levels are small enough for one block.
#include <cub/device/device_scan.cuh>

#include "gpu/heat/solver.hpp"
#include "gpu/support/kernel.cuh"
#include "gpu/support/warp.cuh"
#include "reference/heat/search.hpp"

namespace reprise::gpu {
namespace heat_kernels {

using heat::Field;
using heat::Level;
using heat::VoxelGrid;
using std::int64_t;

constexpr int step_threads = 256;
constexpr int cycle_threads = 1024;
// Not by the card, so that every card adds in one order.
constexpr int most_partial_sums = 2048;

// Gives a step the heat that a field drives out of its node.
template <class Network, class Step>
struct WithOutflow {
  __device__ auto operator()(int node) const {
    const float own = field[node];
    float outflow = ground[node] * own;
    network.for_each_bond(node,
                          [&](int other, float bond) { outflow += bond * (own - field[other]); });
    return step(node, outflow);
  }
  Network network;
  const float* ground;
  const float* field;
  Step step;
};

// One of a voxel's faces in a field. The drop is outwards, in voxels of the mean gradient.
struct Crossing {
  __device__ Crossing(const VoxelGrid& grid, const Field& field, int voxel, int direction) {
    const int axis = direction / 2;
    const bool is_outer = grid.network.is_on_face(voxel, direction);
    const bool is_driven = is_outer && axis == field.axis;
    const double length = grid.box.sides[axis] * field.edge;
    const double here = field.temperature[voxel];
    is_wall = is_outer && grid.box.edges[axis] == heat::Edge::mirror;
    if (is_wall) {
      bond = is_driven ? 2 * grid.own_bond(voxel) : 0;
      drop = direction % 2 == 0 ? here - length : here;
    } else {
      const int other = grid.network.neighbour(voxel, direction);
      const double jump = direction % 2 == 0 ? length : -length;
      bond = grid.bonds[grid.phases[voxel] * grid.labels + grid.phases[other]];
      drop = here - (field.temperature[other] + (is_driven ? jump : 0));
    }
    bond *= grid.weights[axis];
    drop = bond > 0 ? drop * (1 / field.edge) : 0;
  }
  __device__ double outflow() const { return bond * drop; }
  // A bond between two voxels counts half for each.
  __device__ double product(const Crossing& other) const {
    return outflow() * other.drop * (is_wall ? 1 : 0.5);
  }

  double bond;
  double drop;
  bool is_wall;
};

struct Balance {
  __device__ double operator()(int voxel) const {
    double inflow = 0;
    double dissipation = 0;
#pragma unroll
    for (int direction = 0; direction < 6; ++direction) {
      const Crossing face(grid, field, voxel, direction);
      inflow -= face.outflow();
      dissipation += face.product(face);
    }
    loads[voxel] = static_cast<float>(inflow);
    return dissipation;
  }
  VoxelGrid grid;
  Field field;
  float* loads;
};

struct Product {
  __device__ double operator()(int voxel) const {
    double sum = 0;
#pragma unroll
    for (int direction = 0; direction < 6; ++direction)
      sum += Crossing(grid, a, voxel, direction).product({grid, b, voxel, direction});
    return sum;
  }
  VoxelGrid grid;
  Field a;
  Field b;
};

struct Flux {
  __device__ void operator()(int voxel) const {
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) {
      if (axis == grid.box.dimensions) break;
      const double through = Crossing(grid, field, voxel, 2 * axis + 1).outflow() -
                             Crossing(grid, field, voxel, 2 * axis).outflow();
      fluxes[int64_t{voxel} * grid.box.dimensions + axis] =
          static_cast<float>(scales[axis] * through / 2);
    }
  }
  VoxelGrid grid;
  Field field;
  std::array<double, 3> scales;
  float* fluxes;
};

template <class Step>
__global__ void __launch_bounds__(step_threads) each_kernel(int count, Step step) {
  const int64_t i = int64_t{blockIdx.x} * step_threads + threadIdx.x;
  if (i < count) step(static_cast<int>(i));
}

template <class Step>
__global__ void __launch_bounds__(step_threads)
    sum_kernel(int count, Step step, double* partial_sums) {
  double sum = 0;
  for (int64_t i = int64_t{blockIdx.x} * step_threads + threadIdx.x; i < count;
       i += int64_t{gridDim.x} * step_threads)
    sum += step(static_cast<int>(i));
  sum = block_sum(sum);
  if (threadIdx.x == 0) partial_sums[blockIdx.x] = sum;
}

template <class Finish>
__global__ void __launch_bounds__(step_threads)
    finish_kernel(int count, const double* partial_sums, Finish finish) {
  double sum = 0;
  for (int i = threadIdx.x; i < count; i += step_threads) sum += partial_sums[i];
  sum = block_sum(sum);
  if (threadIdx.x == 0) finish(sum);
}

template <class Step>
__device__ void in_block(int count, const Step& step) {
  for (int i = threadIdx.x; i < count; i += cycle_threads) step(i);
  __syncthreads();
}

template <class Step>
__device__ void in_block(const Level& level, const Step& step) {
  in_block(level.nodes,
           WithOutflow<heat::CoarseNetwork, Step>{level.network, level.ground, level.guess, step});
}

// No level of so few nodes is doubled, so this is a V-cycle. The last level has no nodes.
__global__ void __launch_bounds__(cycle_threads) cycle_kernel(const Level* __restrict__ levels) {
  int depth = 0;
  for (; levels[depth].nodes > 0; ++depth) {
    const Level fine = levels[depth];
    in_block(fine, heat::FindShortfall{fine});
    in_block(levels[depth + 1].nodes, heat::Restrict{fine, levels[depth + 1]});
  }
  while (depth-- > 0) {
    const Level fine = levels[depth];
    in_block(fine.nodes, heat::Correct{fine, levels[depth + 1]});
    in_block(fine, heat::Smooth{fine, fine.guess, fine.result});
  }
}

// The processor of reference/heat/search.hpp.
class Card {
 public:
  Card(std::vector<DeviceBuffer<char>>& slabs, cudaStream_t stream)
      : slabs_(slabs), stream_(stream) {
    partial_sums_ = allocate<double>(most_partial_sums);
  }

  template <class T>
  T* allocate(int64_t count) {
    constexpr int64_t alignment = 256;
    constexpr int64_t further_slabs = 8;
    const int64_t bytes = ceil_div(count * static_cast<int64_t>(sizeof(T)), alignment) * alignment;
    while (used_ + bytes > slabs_[slab_].size()) {
      used_ = 0;
      if (++slab_ == slabs_.size())
        slabs_.emplace_back(std::max(bytes, slabs_[0].size() / further_slabs));
    }
    return reinterpret_cast<T*>(slabs_[slab_].data() + std::exchange(used_, used_ + bytes));
  }
  // From pageable memory, which the call has read by the time that it returns.
  template <class T>
  T* upload(std::span<const T> values) {
    T* copy = allocate<T>(std::ssize(values));
    check(
        cudaMemcpyAsync(copy, values.data(), values.size_bytes(), cudaMemcpyHostToDevice, stream_));
    return copy;
  }
  template <class T>
  T read(const T* value) const {
    T copy;
    check(cudaMemcpyAsync(&copy, value, sizeof(T), cudaMemcpyDeviceToHost, stream_));
    check(cudaStreamSynchronize(stream_));
    return copy;
  }
  int64_t scan(int64_t* counts, int count) {
    check(cudaMemsetAsync(counts + count, 0, sizeof(int64_t), stream_));
    std::size_t bytes = 0;
    check(cub::DeviceScan::ExclusiveSum(nullptr, bytes, counts, counts, count + 1, stream_));
    check(cub::DeviceScan::ExclusiveSum(allocate<char>(static_cast<int64_t>(bytes)), bytes, counts,
                                        counts, count + 1, stream_));
    return read(counts + count);
  }

  template <class Step>
  void each(int count, const Step& step) const {
    launch(each_kernel<Step>, {ceil_div(count, step_threads), step_threads}, stream_, count, step);
  }
  template <class Network, class Step>
  void each(const Network& network, const Level& level, const float* field,
            const Step& step) const {
    each(level.nodes, WithOutflow<Network, Step>{network, level.ground, field, step});
  }

  template <class Step, class Finish>
  void sum(int count, const Step& step, const Finish& finish) const {
    const auto blocks =
        static_cast<int>(std::min<int64_t>(ceil_div(count, step_threads), most_partial_sums));
    launch(sum_kernel<Step>, {blocks, step_threads}, stream_, count, step, partial_sums_);
    launch(finish_kernel<Finish>, {1, step_threads}, stream_, blocks, partial_sums_, finish);
  }
  template <class Network, class Step, class Finish>
  void sum(const Network& network, const Level& level, const float* field, const Step& step,
           const Finish& finish) const {
    sum(level.nodes, WithOutflow<Network, Step>{network, level.ground, field, step}, finish);
  }

  bool cycle_at_once(const Level* levels) const {
    launch(cycle_kernel, {1, cycle_threads}, stream_, levels);
    return true;
  }

  void balance(const VoxelGrid& grid, const Field& field, float* loads,
               heat::search::Store finish) const {
    sum(voxels_of(grid), Balance{grid, field, loads}, finish);
  }
  void product(const VoxelGrid& grid, const Field& a, const Field& b,
               heat::search::Store finish) const {
    sum(voxels_of(grid), Product{grid, a, b}, finish);
  }
  void flux(const VoxelGrid& grid, const Field& field, const std::array<double, 3>& scales,
            float* fluxes) const {
    each(voxels_of(grid), Flux{grid, field, scales, fluxes});
  }

 private:
  static int voxels_of(const VoxelGrid& grid) { return static_cast<int>(grid.box.voxels()); }

  std::vector<DeviceBuffer<char>>& slabs_;
  cudaStream_t stream_;
  std::size_t slab_ = 0;
  int64_t used_ = 0;  // Of that one.
  double* partial_sums_ = nullptr;
};

}  // namespace heat_kernels

HeatSolver::HeatSolver(heat::Medium medium) : medium_(std::move(medium)) {
  constexpr std::int64_t small_arrays = 1 << 20;
  slabs_.emplace_back(static_cast<std::int64_t>(heat::solver_bytes) * medium_.box.voxels() +
                      small_arrays);
}

heat::Solution HeatSolver::solve(std::span<const std::uint8_t> phases, const heat::Fields& fields,
                                 cudaStream_t stream, const std::function<void(double)>& progress) {
  heat_kernels::Card card(slabs_, stream);
  const heat::Solution found = heat::Search(card, phases, medium_).solve(fields, progress);
  check(cudaStreamSynchronize(stream));
  return found;
}

heat::Solution solve_conductivity(std::span<const std::uint8_t> phases, const heat::Medium& medium,
                                  cudaStream_t stream) {
  const std::array extents{static_cast<std::int64_t>(medium.axes.size()), medium.box.voxels()};
  const DeviceBuffer<double> temperature(extents[0] * extents[1]);
  return HeatSolver(medium).solve(phases, {{temperature.data(), extents}}, stream);
}

}  // namespace reprise::gpu
