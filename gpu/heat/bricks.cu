#include <bit>

#include "gpu/heat/attempts.cuh"

namespace reprise::gpu::heat_kernels {
namespace {

using std::int64_t;

__global__ void pack_kernel(heat::Box box, Bricks bricks, const int* sources,
                            const std::uint8_t* volume, int outside) {
  int64_t tile = global_thread() / bricks.words_per_tile();
  if (tile >= bricks.tile_count()) return;
  const int per_word = 32 >> bricks.log_bits;
  const int first = static_cast<int>(global_thread() % bricks.words_per_tile()) * per_word;

  const int* source[3];
  int64_t index = first;
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
    const int corner = static_cast<int>(tile % bricks.tiles[axis]) * Bricks::tile;
    tile /= bricks.tiles[axis];
    source[axis] = sources + corner;
    sources += bricks.tiles[axis] * Bricks::tile;
    index |= bricks.spread<int64_t>(axis, corner);
  }
  std::uint32_t word = 0;
  for (int i = 0; i < per_word; ++i) {
    const int x = source[0][bricks.gather(0, first + i)];
    const int y = source[1][bricks.gather(1, first + i)];
    const int z = bricks.dimensions == 3 ? source[2][bricks.gather(2, first + i)] : 0;
    const bool is_outside = (x | y | z) < 0;  // Any of them is -1.
    const std::uint32_t label =
        is_outside ? outside : volume[x + y * box.stride(1) + z * box.stride(2)];
    word |= label << (i << bricks.log_bits);
  }
  bricks.words[bricks.word_of(index)] = word;
}

}  // namespace

Bricks::Bricks(const heat::Box& box, int labels) : dimensions(box.dimensions) {
  const unsigned largest = box.has_walls() ? labels : labels - 1;
  log_bits = largest < 2 ? 0 : largest < 4 ? 1 : largest < 16 ? 2 : 3;
  label_mask = (1U << (1 << log_bits)) - 1;
  int shift = 3 * dimensions;
  for (int axis = 0; axis < dimensions; ++axis) {
    tiles[axis] = static_cast<int>(ceil_div(box.period(axis) + 2 * halo, tile));
    shifts[axis] = shift;
    shift += static_cast<int>(std::bit_width(tiles[axis] - 1U));
  }
}

// The pitches are powers of two, and the gaps are never touched.
int64_t Bricks::word_count() const {
  return int64_t{tiles[dimensions - 1]} << (shifts[dimensions - 1] + log_bits - log_word_bits);
}

std::vector<int> brick_sources(const heat::Box& box, const Bricks& bricks) {
  std::vector<int> sources;
  for (int axis = 0; axis < 3; ++axis) {
    const int period = box.period(axis);
    for (int at = -Bricks::halo; at < bricks.tiles[axis] * Bricks::tile - Bricks::halo; ++at) {
      const bool is_outside = box.edges[axis] == heat::Edge::walls && (at < 0 || at >= period);
      sources.push_back(is_outside ? -1 : folded((at % period + period) % period, box.sides[axis]));
    }
  }
  return sources;
}

void pack(const heat::Box& box, const Bricks& bricks, const int* sources,
          const std::uint8_t* volume, int outside, cudaStream_t stream) {
  launch(pack_kernel, {ceil_div(bricks.tile_count() * bricks.words_per_tile(), threads), threads},
         stream, box, bricks, sources, volume, outside);
}

}  // namespace reprise::gpu::heat_kernels
