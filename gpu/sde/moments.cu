#include "gpu/sde/moments.hpp"
#include "gpu/support/kernel.cuh"
#include "gpu/support/warp.cuh"

namespace reprise::gpu {
namespace {

using std::int64_t;

constexpr int threads = 256;
constexpr int64_t block_paths = 32 * threads;

// Sums are taken about a row's first value, or the variance would cancel away far from 0.
__global__ void sum_pieces(const double* state, int64_t paths, int64_t pieces, double2* partial) {
  const double* row = state + blockIdx.x / pieces * paths;
  const int64_t first = blockIdx.x % pieces * block_paths;
  const int64_t past = min(paths, first + block_paths);
  double2 sums{};
#pragma unroll 4
  for (int64_t i = first + threadIdx.x; i < past; i += threads) {
    const double away = row[i] - row[0];
    sums = {sums.x + away, sums.y + away * away};
  }
  sums.x = block_sum(sums.x);
  __syncthreads();
  sums.y = block_sum(sums.y);
  if (threadIdx.x == 0) partial[blockIdx.x] = sums;
}

// A warp for each row.
__global__ void finish_rows(sde::Ensemble ensemble, int variables, int64_t frame,
                            const double* state, int64_t pieces, const double2* partial,
                            double2* moments) {
  const int64_t row = blockIdx.x;
  double2 sums{};
  for (int64_t i = threadIdx.x; i < pieces; i += warp_size)
    sums = {sums.x + partial[row * pieces + i].x, sums.y + partial[row * pieces + i].y};
  const double mean = warp_sum(sums.x) / ensemble.paths;
  const double square = warp_sum(sums.y) / ensemble.paths;
  if (threadIdx.x != 0) return;
  moments[(row % ensemble.members * (ensemble.frames + 1) + frame) * variables +
          row / ensemble.members] = {state[row * ensemble.paths] + mean, square - mean * mean};
}

}  // namespace

int64_t moments_scratch_bytes(const sde::Ensemble& ensemble, int variables) {
  return variables * ensemble.members * ceil_div(ensemble.paths, block_paths) *
         int64_t{sizeof(double2)};
}

void take_moments(const sde::Ensemble& ensemble, int variables, int64_t frame, const double* state,
                  double* moments, void* scratch, cudaStream_t stream) {
  const int64_t rows = variables * ensemble.members;
  const int64_t pieces = ceil_div(ensemble.paths, block_paths);
  auto* partial = static_cast<double2*>(scratch);
  launch(sum_pieces, {rows * pieces, threads}, stream, state, ensemble.paths, pieces, partial);
  launch(finish_rows, {rows, warp_size}, stream, ensemble, variables, frame, state, pieces, partial,
         reinterpret_cast<double2*>(moments));
}

}  // namespace reprise::gpu
