// One cooperative kernel takes all steps. Each stage ends at a barrier across the grid, as the next
// needs the mean field. The predictor is worked out twice, which is cheaper than storing it.
// A small system takes a kernel of its own, in which it stays in one block's registers.
#include <cooperative_groups.h>

#include <algorithm>
#include <bit>
#include <numbers>

#include "gpu/sde/kuramoto.hpp"
#include "gpu/support/kernel.cuh"
#include "gpu/support/warp.cuh"
#include "reference/sde/noise.hpp"

namespace reprise::gpu {
namespace {

#include "gpu/sde/sde_normals.cuh"

using std::int64_t;
using std::numbers::pi;

constexpr int threads = 512;
// A stage reads the sums of the one before, adds to its own, and clears those of the next.
constexpr int slots = 3;
constexpr int64_t histogram_tile = 64 * threads;
// For a system in one block, with a thread for each quad. In FP64 arithmetic outweighs the grid's
// barriers, so it is only as many as the cooperative kernel would leave in one block too.
template <class Real>
constexpr int max_block_quads = sizeof(Real) == 4 ? 1024 : threads;

enum class Stage { measure, predict, complete };

template <class Real>
struct alignas(16) Quad {
  Real values[4];
};

template <class Real>
struct Direction {
  Real cosine;
  Real sine;
};

__device__ Direction<float> direction_of(float angle) {
  return {__cosf(angle), __sinf(angle)};
}
__device__ Direction<double> direction_of(double angle) {
  Direction<double> direction{};
  sincos(angle, &direction.sine, &direction.cosine);
  return direction;
}

template <class Real>
__device__ Real pull(Direction<Real> field, Direction<Real> own) {
  return field.sine * own.cosine - field.cosine * own.sine;
}

template <class Real>
__device__ Real wrapped(Real phase) {
  return phase - Real(2 * pi) * rint(phase * Real(0.5 / pi));
}

template <class Real>
struct Job {
  sde::Kuramoto model;
  sde::Oscillators<Real> arrays;
  Philox philox;
  // The rest is for the cooperative kernel.
  int tiles;  // Of each member.
  int64_t tile_quads;
  // Sums are integers in this unit, so the order of the atomic additions cannot change them.
  double unit;
  long long* sums;  // (members, slots, 2)

  __device__ long long* sums_of(int64_t member, int slot) const {
    return sums + (member * slots + slot % slots) * 2;
  }

  __device__ Direction<double> mean(int64_t member, int slot) const {
    const double scale = unit / model.oscillators;
    return {__ldcg(sums_of(member, slot)) * scale, __ldcg(sums_of(member, slot) + 1) * scale};
  }

  __device__ double strength_of(int64_t member) const {
    return arrays.constants[2 * member] * model.dt;
  }
  __device__ Real kick_of(int64_t member) const {
    return sqrt(2 * arrays.constants[2 * member + 1] * model.dt);
  }

  __device__ void draw_noise(int64_t member, int64_t quad, int64_t step, Real kick,
                             Real* noise) const {
    const Draw words = philox({unsigned(quad), unsigned(step), unsigned(member), 2});
    normal_pair(words[0], words[1], kick, noise);
    normal_pair(words[2], words[3], kick, noise + 2);
  }

  __device__ bool is_whole() const { return model.oscillators % 4 == 0; }

  __device__ Quad<Real> load(const Real* row, int64_t quad) const {
    if (is_whole()) return reinterpret_cast<const Quad<Real>*>(row)[quad];
    Quad<Real> loaded{};
    for (int i = 0; i < 4; ++i) loaded.values[i] = row[min(4 * quad + i, model.oscillators - 1)];
    return loaded;
  }

  __device__ void store(Real* row, int64_t quad, Quad<Real> phases) const {
    if (is_whole()) reinterpret_cast<Quad<Real>*>(row)[quad] = phases;
    for (int i = 0; i < 4; ++i) {
      if (!is_whole() && 4 * quad + i < model.oscillators) row[4 * quad + i] = phases.values[i];
    }
  }
};

template <Stage Kind, class Real>
__device__ Direction<double> run_tile(const Job<Real>& job, int64_t member, int tile, int64_t step,
                                      Direction<double> before, Direction<double> after) {
  const sde::Kuramoto& model = job.model;
  const double strength = job.strength_of(member);
  const Direction<Real> first{Real(strength * before.cosine), Real(strength * before.sine)};
  const Direction<Real> second{Real(strength * after.cosine), Real(strength * after.sine)};
  const Real kick = job.kick_of(member);
  Real* row = job.arrays.phases + member * model.oscillators;

  Direction<Real> sum{};
  const int64_t past = min((tile + 1) * job.tile_quads, ceil_div(model.oscillators, 4));
  int64_t quad = tile * job.tile_quads + threadIdx.x;
  // Loaded a turn ahead, to hide the memory's latency.
  Quad<Real> next = quad < past ? job.load(row, quad) : Quad<Real>{};
  for (; quad < past; quad += threads) {
    Quad<Real> x = next;
    if (quad + threads < past) next = job.load(row, quad + threads);
    if constexpr (Kind != Stage::measure) {
      const Quad<Real> own =
          job.arrays.frequencies == nullptr ? Quad<Real>{} : job.load(job.arrays.frequencies, quad);
      Real noise[4];
      job.draw_noise(member, quad, step, kick, noise);
      for (int i = 0; i < 4; ++i) {
        Real& phase = x.values[i];
        const Real moved = pull(first, direction_of(phase));
        phase += Real(model.dt) * own.values[i] + moved + noise[i];
        if (Kind == Stage::predict) continue;
        if (model.is_second_order) phase += (pull(second, direction_of(phase)) - moved) / 2;
        phase = wrapped(phase);
      }
    }
    if (Kind == Stage::complete) job.store(row, quad, x);
    const int live = min(model.oscillators - 4 * quad, int64_t{4});
    for (int i = 0; i < 4; ++i) {
      const Direction<Real> own = direction_of(x.values[i]);
      if (i < live) sum = {sum.cosine + own.cosine, sum.sine + own.sine};
    }
  }
  return {sum.cosine, sum.sine};
}

// The field of `step` is already recorded, unless the stage before this one made it.
template <Stage Kind, class Real>
__device__ void run_stage(const Job<Real>& job, int64_t step, int& slot) {
  const bool follows_predictor = Kind == Stage::complete && job.model.is_second_order;
  for (int64_t item = blockIdx.x; item < job.model.members * job.tiles; item += gridDim.x) {
    const int64_t member = item / job.tiles;
    const int tile = item % job.tiles;
    double* recorded = job.arrays.field + (member * (job.model.steps + 1) + step) * 2;
    const Direction<double> latest = job.mean(member, slot);
    const Direction<double> before =
        follows_predictor ? Direction<double>{__ldcg(recorded), __ldcg(recorded + 1)} : latest;
    if (tile == 0 && threadIdx.x < 2) {
      job.sums_of(member, slot + 2)[threadIdx.x] = 0;
      if (!follows_predictor)
        recorded[threadIdx.x] = threadIdx.x == 0 ? latest.cosine : latest.sine;
    }
    const Direction<double> own = run_tile<Kind>(job, member, tile, step, before, latest);
    for (int part = 0; part < 2; ++part) {
      const long long sum = llrint(block_sum(part == 0 ? own.cosine : own.sine) / job.unit);
      if (threadIdx.x == 0)
        atomicAdd(reinterpret_cast<unsigned long long*>(job.sums_of(member, slot + 1) + part), sum);
      __syncthreads();
    }
  }
  slot = (slot + 1) % slots;
  cooperative_groups::this_grid().sync();
}

template <class Real>
__global__ void __launch_bounds__(threads, sizeof(Real) == 4 ? 2 : 1)
    take_steps(const Job<Real> job, int64_t first, int64_t last) {
  int slot = 0;
  run_stage<Stage::measure>(job, first, slot);
  for (int64_t step = first; step < last; ++step) {
    if (job.model.is_second_order) run_stage<Stage::predict>(job, step, slot);
    run_stage<Stage::complete>(job, step, slot);
  }
  for (int64_t member = blockIdx.x * threads + threadIdx.x; member < job.model.members;
       member += gridDim.x * threads) {
    reinterpret_cast<Direction<double>*>(job.arrays.field)[member * (job.model.steps + 1) + last] =
        job.mean(member, slot);
  }
}

// Gives every thread the block's sum of the first `live` directions, in a fixed order. Two calls in
// a row must not share their `warp_sums`.
template <class Real>
__device__ Direction<Real> sum_in_block(const Direction<Real> (&own)[4], int live,
                                        Direction<Real>* warp_sums) {
  Direction<Real> sum{};
  for (int i = 0; i < 4; ++i) {
    if (i < live) sum = {sum.cosine + own[i].cosine, sum.sine + own[i].sine};
  }
  sum = {warp_sum(sum.cosine), warp_sum(sum.sine)};
  if (lane_index() == 0) warp_sums[warp_index()] = sum;
  __syncthreads();
  sum = lane_index() < blockDim.x / warp_size ? warp_sums[lane_index()] : Direction<Real>{};
  return {warp_sum(sum.cosine), warp_sum(sum.sine)};
}

// A block for each member. A stage takes one barrier, and one sine and cosine for each oscillator.
template <class Real>
__global__ void __launch_bounds__(max_block_quads<Real>, 1)
    take_steps_in_block(const Job<Real> job, int64_t first, int64_t last) {
  __shared__ Direction<Real> warp_sums[2][warp_size];
  const sde::Kuramoto& model = job.model;
  const int64_t member = blockIdx.x;
  const int quad = threadIdx.x;
  const int live = static_cast<int>(model.oscillators) - 4 * quad;
  const double share = 1.0 / model.oscillators;
  const Real strength = job.strength_of(member) * share;
  const Real kick = job.kick_of(member);
  const Real dt = model.dt;
  Real* row = job.arrays.phases + member * model.oscillators;
  const Quad<Real> frequencies = live > 0 && job.arrays.frequencies != nullptr
                                     ? job.load(job.arrays.frequencies, quad)
                                     : Quad<Real>{};
  Quad<Real> x = live > 0 ? job.load(row, quad) : Quad<Real>{};

  Direction<Real> own[4];
  int slot = 0;
  const auto measure = [&] {
    for (int i = 0; i < 4; ++i) own[i] = direction_of(x.values[i]);
    slot ^= 1;
    return sum_in_block(own, live, warp_sums[slot]);
  };
  for (int64_t step = first;; ++step) {
    const Direction<Real> before = measure();
    if (threadIdx.x == 0) {
      double* recorded = job.arrays.field + (member * (model.steps + 1) + step) * 2;
      recorded[0] = before.cosine * share;
      recorded[1] = before.sine * share;
    }
    if (step == last) break;

    Real noise[4];
    job.draw_noise(member, quad, step, kick, noise);
    Real moved[4];
    for (int i = 0; i < 4; ++i) {
      moved[i] = strength * pull(before, own[i]);
      x.values[i] += dt * frequencies.values[i] + moved[i] + noise[i];
    }
    if (model.is_second_order) {
      const Direction<Real> after = measure();
      for (int i = 0; i < 4; ++i) x.values[i] += (strength * pull(after, own[i]) - moved[i]) / 2;
    }
    for (Real& phase : x.values) phase = wrapped(phase);
  }
  if (live > 0) job.store(row, quad, x);
}

template <class Real>
__global__ void count_tiles(int64_t oscillators, const Real* phases, int bins, int64_t stride,
                            unsigned long long* counts) {
  auto* own = reinterpret_cast<unsigned*>(shared_memory());
  const int64_t tiles = ceil_div(oscillators, histogram_tile);
  const int64_t member = blockIdx.x / tiles;
  const int64_t first = blockIdx.x % tiles * histogram_tile;
  for (int bin = threadIdx.x; bin < bins; bin += threads) own[bin] = 0;
  __syncthreads();
  for (int64_t i = first + threadIdx.x; i < min(oscillators, first + histogram_tile);
       i += threads) {
    const int bin = (phases[member * oscillators + i] + pi) * (bins / (2 * pi));
    atomicAdd(&own[max(0, min(bin, bins - 1))], 1);
  }
  __syncthreads();
  for (int bin = threadIdx.x; bin < bins; bin += threads)
    atomicAdd(&counts[member * stride + bin], own[bin]);
}

}  // namespace

int64_t kuramoto_scratch_bytes(const sde::Kuramoto& model) {
  return model.members * slots * 2 * int64_t{sizeof(long long)};
}

template <class Real>
void advance_kuramoto(const sde::Kuramoto& model, const sde::Oscillators<Real>& arrays,
                      int64_t first, int64_t count, void* scratch, cudaStream_t stream) {
  const int64_t quads = ceil_div(model.oscillators, 4);
  if (quads <= max_block_quads<Real>) {
    return launch(take_steps_in_block<Real>,
                  {model.members, static_cast<int>(ceil_div(quads, warp_size)) * warp_size}, stream,
                  Job<Real>{model, arrays, sde::philox_for(model.seed)}, first, first + count);
  }
  int resident = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, take_steps<Real>, threads, 0));
  resident *= device_attribute(cudaDevAttrMultiProcessorCount);
  const int64_t tile_quads =
      ceil_div(quads, std::max<int64_t>(1, resident / model.members) * threads) * threads;
  Job<Real> job{model,
                arrays,
                sde::philox_for(model.seed),
                static_cast<int>(ceil_div(quads, tile_quads)),
                tile_quads,
                std::bit_ceil<std::uint64_t>(model.oscillators) * 0x1p-61,
                static_cast<long long*>(scratch)};
  int64_t last = first + count;
  void* arguments[] = {&job, &first, &last};
  check(cudaMemsetAsync(scratch, 0, kuramoto_scratch_bytes(model), stream));
  check(cudaLaunchCooperativeKernel(take_steps<Real>,
                                    std::min<int64_t>(resident, model.members * job.tiles), threads,
                                    arguments, 0, stream));
}

template <class Real>
void count_phases(const sde::Kuramoto& model, const Real* phases, int bins, int64_t stride,
                  int64_t* counts, cudaStream_t stream) {
  check(cudaMemset2DAsync(counts, stride * sizeof(int64_t), 0, bins * sizeof(int64_t),
                          model.members, stream));
  launch(count_tiles<Real>,
         {model.members * ceil_div(model.oscillators, histogram_tile), threads,
          bins * int64_t{sizeof(unsigned)}},
         stream, model.oscillators, phases, bins, stride,
         reinterpret_cast<unsigned long long*>(counts));
}

template void advance_kuramoto(const sde::Kuramoto&, const sde::Oscillators<float>&, int64_t,
                               int64_t, void*, cudaStream_t);
template void advance_kuramoto(const sde::Kuramoto&, const sde::Oscillators<double>&, int64_t,
                               int64_t, void*, cudaStream_t);
template void count_phases(const sde::Kuramoto&, const float*, int, int64_t, int64_t*,
                           cudaStream_t);
template void count_phases(const sde::Kuramoto&, const double*, int, int64_t, int64_t*,
                           cudaStream_t);

}  // namespace reprise::gpu
