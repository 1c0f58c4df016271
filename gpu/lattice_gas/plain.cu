// The direct form: a thread for each site, with one kernel to collide and one to stream.

#include "gpu/lattice_gas/step.cuh"

namespace reprise::gpu::lattice_gas_kernels {
namespace {

using std::int64_t;
using std::uint32_t;
using std::uint8_t;

constexpr int threads = 256;

struct Place {
  __device__ explicit Place(const Step& step)
      : site(int64_t{blockIdx.x} * threads + threadIdx.x),
        x(static_cast<int>(site % step.width)),
        y(static_cast<int>(site / step.width)) {}

  __device__ int64_t hop(const Step& step, lattice_gas::Vector along, int distance) const {
    return int64_t{wrapped(y + distance * along.y, step.height)} * step.width +
           wrapped(x + ((y % 2 + distance * along.x) >> 1), step.width);
  }

  int64_t site;
  int x;
  int y;
};

__global__ void collide_kernel(const __grid_constant__ Step step, uint32_t time,
                               const uint8_t* __restrict__ from, uint8_t* to) {
  const Place place(step);
  if (place.site >= step.sites()) return;
  const auto is_solid = [&](int64_t site) {
    return step.solid != nullptr && step.solid[site] != 0;
  };
  uint32_t site = from[place.site] + 256 * from[step.sites() + place.site];
  if (is_solid(place.site)) {
    site = bounced(site);
  } else {
    lattice_gas::Vector field;
    if (site % 256 != 0 && site / 256 != 0) {
      field = colour_field(step, [&](lattice_gas::Vector along, int distance) {
        const int64_t other = place.hop(step, along, distance);
        if (is_solid(other)) return Seen{step.wetting, true};
        return Seen{__popc(from[other]) - __popc(from[step.sites() + other]), false};
      });
    }
    site = search(step, site, field,
                  word_at(step, place.x, place.y, time, lattice_gas::for_collision));
    if (step.force_threshold > 0 && can_turn(site % 256 | site / 256) != 0 &&
        word_at(step, place.x, place.y, time, lattice_gas::for_force) < step.force_threshold) {
      site ^= (site >> 3 & 0x0101) * 0b1001;
      atomicAdd(step.pushes, 1);
    }
  }
  to[place.site] = site % 256;
  to[step.sites() + place.site] = site / 256;
}

__global__ void stream_kernel(const __grid_constant__ Step step, const uint8_t* __restrict__ from,
                              uint8_t* to) {
  const Place place(step);
  if (place.site >= step.sites()) return;
  uint32_t red = 0;
  uint32_t blue = 0;
#pragma unroll
  for (int channel = 0; channel < lattice_gas::channels; ++channel) {
    const int64_t source = place.hop(step, lattice_gas::velocity(channel), -1);
    red |= from[source] & 1 << channel;
    blue |= from[step.sites() + source] & 1 << channel;
  }
  to[place.site] = red;
  to[step.sites() + place.site] = blue;
}

}  // namespace

void step_plainly(const Step& step, uint32_t time, uint8_t* state, uint8_t* spare,
                  cudaStream_t stream) {
  const Grid grid{ceil_div(step.sites(), threads), threads};
  launch(collide_kernel, grid, stream, step, time, state, spare);
  launch(stream_kernel, grid, stream, step, spare, state);
}

}  // namespace reprise::gpu::lattice_gas_kernels
