// What the gas's kernels share: their arguments, and the search of a class.
#pragma once

#include <climits>

#include "gpu/lattice_gas/shortcuts.cuh"
#include "gpu/support/kernel.cuh"

namespace reprise::gpu::lattice_gas_kernels {

struct Step {
  int width;
  int height;
  int range;
  int wetting;
  std::uint32_t force_threshold;
  int odds_count;  // 1 at zero temperature.
  lattice::Stream stream;

  const int* weights;
  const std::uint32_t* odds;
  const lattice_gas::Collisions::List* lists;
  const char4* candidates;  // As lattice_gas::Candidate.
  const OneColour* one_colour;
  const std::uint32_t* best;
  const std::uint16_t* tied;

  const std::uint8_t* solid;
  unsigned long long* pushes;

  __host__ __device__ std::int64_t sites() const { return std::int64_t{width} * height; }
};

// It leaves the result in `state`.
void step_plainly(const Step& step, std::uint32_t time, std::uint8_t* state, std::uint8_t* spare,
                  cudaStream_t stream);
void step_tiles(const Step& step, std::uint32_t time, const std::uint8_t* from, std::uint8_t* to,
                cudaStream_t stream);

// Sites pass through these functions as red + 256 blue.

__device__ inline int wrapped(int coordinate, int period) {
  if (static_cast<unsigned>(coordinate) < period) return coordinate;
  const int rest = coordinate % period;
  return rest < 0 ? rest + period : rest;
}

__device__ inline std::uint32_t word_at(const Step& step, int x, int y, std::uint32_t time,
                                        std::uint32_t purpose) {
  const auto [a, b, c, d] = step.stream.draw(x / 4, y, time, purpose);
  return x % 4 == 0 ? a : x % 4 == 1 ? b : x % 4 == 2 ? c : d;
}

// These two work on every byte of a word. On a solid site, channels i and i + 3 change places.
__device__ inline std::uint32_t bounced(std::uint32_t masks) {
  return (masks & 0x07070707) << 3 | (masks >> 3 & 0x07070707) | (masks & 0x40404040);
}
// 1 where channel 3, to -x, is full and channel 0, to +x, is empty.
__device__ inline std::uint32_t can_turn(std::uint32_t occupied) {
  return occupied >> 3 & ~occupied & 0x01010101;
}

// `ray(along, distance)` gives a site's colour, and whether the ray ends there.
struct Seen {
  int colour;
  bool is_solid;
};
template <class Ray>
__device__ lattice_gas::Vector colour_field(const Step& step, const Ray& ray) {
  lattice_gas::Vector field;
#pragma unroll
  for (int channel = 0; channel < 6; ++channel) {
    const lattice_gas::Vector along = lattice_gas::velocity(channel);
    int sum = 0;
#pragma unroll 1
    for (int distance = 1; distance <= step.range; ++distance) {
      const Seen seen = ray(along, distance);
      sum += __ldg(step.weights + distance - 1) * seen.colour;
      if (seen.is_solid) break;
    }
    field.x += along.x * sum;
    field.y += along.y * sum;
  }
  return field;
}

// Three passes over the class: for the best score, the total odds, and the candidate drawn.
__device__ inline std::uint32_t search(const Step& step, std::uint32_t site,
                                       lattice_gas::Vector field, std::uint32_t word) {
  const lattice_gas::Collisions::List list = step.lists[site % 256 + site / 256 * 128];
  const char4* candidates = step.candidates + list.first;
  const auto score = [&](int i) {
    const char4 candidate = __ldg(candidates + i);
    return candidate.z * field.x + candidate.w * (3 * field.y);
  };
  int best = INT_MIN;
  for (int i = 0; i < list.count; ++i) best = max(best, score(i));
  const auto odds = [&](int i) {
    const int deficit = best - score(i);
    return deficit < step.odds_count ? __ldg(step.odds + deficit) : 0;
  };
  std::uint32_t total = 0;
  for (int i = 0; i < list.count; ++i) total += odds(i);
  int chosen = 0;
  for (std::uint32_t left = __umulhi(word, total); left >= odds(chosen); ++chosen)
    left -= odds(chosen);
  return candidates[chosen].x + 256 * candidates[chosen].y;
}

}  // namespace reprise::gpu::lattice_gas_kernels
