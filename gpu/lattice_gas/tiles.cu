// One kernel makes a whole step, reading and writing each site once. A block collides a tile of
// 128 x 32 sites in shared memory, and streams into its inner 120 x 30.
//   1. Each thread takes quads, which are four sites in a word. It collides those of one colour by
//      a look-up, and queues the mixed ones.
//   2. The block shares out the queue, so every lane has a field to work out.
//   3. The force acts, and whole quads stream by shifts and masks.

#include "gpu/lattice_gas/quads.cuh"
#include "gpu/lattice_gas/step.cuh"
#include "gpu/support/warp.cuh"

namespace reprise::gpu::lattice_gas_kernels {
namespace {

using std::int64_t;
using std::uint32_t;
using std::uint8_t;

constexpr int threads = 256;
constexpr int rows = 32;
constexpr int columns = 4 * warp_size;
constexpr int inner_rows = rows - 2;
constexpr int inner_columns = columns - 8;
constexpr int rows_per_warp = rows * warp_size / threads;

struct Tile {
  OneColour one_colour;
  uint4 words[rows][warp_size];
  uint2 quads[rows][warp_size];  // Red and blue.
  std::uint16_t queue[rows * columns];
  int queued;
};

// The colours follow the Tile. The outer quads give three columns of the halo.
struct Halo {
  __host__ __device__ explicit Halo(int range) : above(range), quads_beside(range / 4) {}

  __host__ __device__ int pitch() const { return columns + 8 * quads_beside; }
  __host__ __device__ int bytes() const { return pitch() * (rows + 2 * above); }
  __device__ int index(int row, int column) const {
    return (row + above) * pitch() + column + 4 * quads_beside;
  }

  int above;
  int quads_beside;
};

// Unless the width is a multiple of four, a quad may be misaligned or wrap round.
template <bool Aligned>
struct Quad {
  __device__ uint32_t load(const Step& step, const uint8_t* plane) const {
    const uint8_t* row = plane + int64_t{y} * step.width;
    const auto byte = [&](int i) -> uint32_t {
      return __ldg(row + wrapped(x + i, step.width)) << 8 * i;
    };
    return Aligned ? __ldg(reinterpret_cast<const uint32_t*>(row + x))
                   : byte(0) | byte(1) | byte(2) | byte(3);
  }

  __device__ void store(const Step& step, uint8_t* plane, uint32_t bytes) const {
    uint8_t* first = plane + int64_t{y} * step.width + x;
    if (Aligned) *reinterpret_cast<uint32_t*>(first) = bytes;
    for (int i = 0; !Aligned && i < min(4, step.width - x); ++i) first[i] = bytes >> 8 * i;
  }

  __device__ uint32_t solids(const Step& step) const {
    return step.solid == nullptr ? 0 : load(step, step.solid);
  }

  __device__ Draw draw(const Step& step, uint32_t time, uint32_t purpose) const {
    const auto word = [&](int i) {
      return word_at(step, wrapped(x + i, step.width), y, time, purpose);
    };
    const bool is_whole = Aligned || (x % 4 == 0 && x + 4 <= step.width);
    return is_whole ? step.stream.draw(x >> 2, y, time, purpose)
                    : Draw{word(0), word(1), word(2), word(3)};
  }

  int x;
  int y;
};

// What a ray sees at each site: reds - blues or, on a solid site, the wetting.
__device__ uint32_t colours_of(const Step& step, uint32_t red, uint32_t blue, uint32_t solids) {
  const uint32_t colours = biased_colours(red, blue);
  return select(byte_masks(solids), (step.wetting + colour_bias + solid_bit) * each_byte, colours);
}

// An entry of the queue is 32 thread + 8 k + i, for site k of that thread's quad i.
__device__ uint32_t row_of_entry(uint32_t entry) {
  return entry / (32 * warp_size) * rows_per_warp + entry % 8;
}
__device__ uint32_t column_of_entry(uint32_t entry) {
  return entry / 8 % columns;
}

template <bool Aligned, bool RangeOne, bool ZeroTemperature>
class TileStep {
 public:
  __device__ TileStep(const Step& step, uint32_t time, int tiles_across)
      : step_(step),
        time_(time),
        halo_(RangeOne ? 1 : step.range),
        left_(static_cast<int>(blockIdx.x % tiles_across) * inner_columns - 4),
        top_(static_cast<int>(blockIdx.x / tiles_across) * inner_rows - 1),
        x_(wrapped(left_ + 4 * lane_index(), step.width)) {
#pragma unroll
    for (int i = 0; i < rows_per_warp; ++i) y_[i] = wrapped(top_ + row(i), step.height);
  }

  __device__ void run(const uint8_t* from, uint8_t* to) {
    uint2 quads[rows_per_warp];
    uint32_t solids[rows_per_warp];
#pragma unroll
    for (int i = 0; i < rows_per_warp; ++i) {
      quads[i] = {quad(i).load(step_, from), quad(i).load(step_, from + step_.sites())};
      solids[i] = quad(i).solids(step_);
    }
    static_assert(sizeof(OneColour) == threads * sizeof(uint4));
    reinterpret_cast<uint4*>(&tile_.one_colour)[threadIdx.x] =
        __ldg(reinterpret_cast<const uint4*>(step_.one_colour) + threadIdx.x);
    if (threadIdx.x == 0) tile_.queued = 0;
    colour_the_halo(from);
    __syncthreads();

    uint32_t mixed = 0;
#pragma unroll
    for (int i = 0; i < rows_per_warp; ++i) mixed |= collide_quad(i, quads[i], solids[i]) << i;
    enqueue(mixed);
    __syncthreads();
    for (int i = threadIdx.x; i < tile_.queued; i += threads) collide_mixed(tile_.queue[i]);
    __syncthreads();
    if (step_.force_threshold > 0) {
      push();
      __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < rows_per_warp; ++i) stream(i, to);
  }

 private:
  __device__ static int row(int i) { return warp_index() * rows_per_warp + i; }
  __device__ Quad<Aligned> quad(int i) const { return {x_, y_[i]}; }
  // A tile starts on an odd row.
  __device__ static int parity(int row) { return ~row & 1; }

  __device__ bool is_inner(int i) const {
    return lane_index() > 0 && lane_index() < warp_size - 1 &&
           left_ + 4 * lane_index() < step_.width && row(i) > 0 && row(i) < rows - 1 &&
           top_ + row(i) < step_.height;
  }

  __device__ void set_colours(int row, int column, uint32_t colours) {
    *reinterpret_cast<uint32_t*>(colours_ + halo_.index(row, column)) = colours;
  }

  __device__ void colour_the_halo(const uint8_t* from) {
    const auto colour = [&](int row, int column) {
      const Quad<Aligned> at{wrapped(left_ + column, step_.width),
                             wrapped(top_ + row, step_.height)};
      set_colours(row, column,
                  colours_of(step_, at.load(step_, from), at.load(step_, from + step_.sites()),
                             at.solids(step_)));
    };
    const int across = halo_.pitch() / 4;
    for (int i = threadIdx.x; i < 2 * halo_.above * across; i += threads) {
      const int row = i / across - halo_.above;
      colour(row < 0 ? row : row + rows, 4 * (i % across - halo_.quads_beside));
    }
    for (int i = threadIdx.x; i < 2 * halo_.quads_beside * rows; i += threads) {
      const int column = 4 * (i / rows - halo_.quads_beside);
      colour(i % rows, column < 0 ? column : column + columns);
    }
  }

  // Returns 1 in the byte of each mixed site, which it leaves as it is.
  __device__ uint32_t collide_quad(int i, uint2 before, uint32_t solids) {
    const auto [red, blue] = before;
    set_colours(row(i), 4 * lane_index(), colours_of(step_, red, blue, solids));
    const Draw words = quad(i).draw(step_, time_, lattice_gas::for_collision);
    tile_.words[row(i)][lane_index()] = {words[0], words[1], words[2], words[3]};

    uint32_t after = 0;
#pragma unroll
    for (int k = 0; k < 4; ++k) {
      const OneColour::Row& options = tile_.one_colour.rows[site_in(red | blue, k)];
      after += options.outputs[__umulhi(words[k], OneColour::choices)] << 8 * k;
    }
    const uint32_t has_red = byte_masks(occupied_flags(red));
    const uint32_t has_blue = byte_masks(occupied_flags(blue));
    // A site of one colour takes the outcome in that colour.
    uint2 result{select(has_blue, red, after & has_red), select(has_red, blue, after & has_blue)};
    if (solids != 0) {
      result = {select(byte_masks(solids), bounced(red), result.x),
                select(byte_masks(solids), bounced(blue), result.y)};
    }
    tile_.quads[row(i)][lane_index()] = result;
    return has_red & has_blue & ~solids & each_byte;
  }

  // Bit 8 k + i is for site k of quad i. Of an outer quad, only the innermost site streams inwards.
  __device__ void enqueue(uint32_t mixed) {
    mixed &= lane_index() == 0 ? last_site : lane_index() == warp_size - 1 ? first_site : ~0U;
    if (mixed == 0) return;
    std::uint16_t* slot = tile_.queue + atomicAdd(&tile_.queued, __popc(mixed));
    do {
      const int bit = 31 - __clz(mixed);
      *slot++ = threadIdx.x * 32 + bit;
      mixed ^= 1U << bit;
    } while (mixed != 0);
  }

  __device__ lattice_gas::Vector field_at(int row, int column) const {
    const uint8_t* here = colours_ + halo_.index(row, column);
    const auto stored = [&](lattice_gas::Vector along, int distance) -> int {
      return here[distance * along.y * halo_.pitch() + ((parity(row) + distance * along.x) >> 1)];
    };
    if (!RangeOne) {
      return colour_field(step_, [&](lattice_gas::Vector along, int distance) {
        const int value = stored(along, distance);
        return Seen{static_cast<int>(value % solid_bit) - colour_bias, value >= solid_bit};
      });
    }
    // F = w sum of c_i (colour(x + c_i) - colour(x - c_i)) over three channels. The biases cancel.
    const auto across = [&](int channel) -> int {
      return stored(lattice_gas::velocity(channel), 1) % solid_bit -
             stored(lattice_gas::velocity(channel), -1) % solid_bit;
    };
    const int weight = __ldg(step_.weights);
    return {weight * (2 * across(0) + across(1) - across(2)), weight * (across(1) + across(2))};
  }

  __device__ void collide_mixed(uint32_t entry) {
    const uint32_t row = row_of_entry(entry);
    const uint32_t column = column_of_entry(entry);
    uint8_t* red = reinterpret_cast<uint8_t*>(&tile_.quads[row][column / 4]) + column % 4;
    uint8_t* blue = red + 4;
    const uint32_t word = reinterpret_cast<const uint32_t*>(tile_.words[row])[column];
    const lattice_gas::Vector field = field_at(row, column);

    uint32_t after = 0;
    if (ZeroTemperature) {
      const int family = tile_.one_colour.rows[*red | *blue].family;
      after = __ldg(step_.best + best_index(family, __popc(*red), field));
      if (count_of_best(after) > 1)
        after = __ldg(step_.tied + first_of_tied(after) + __umulhi(word, count_of_best(after)));
    } else {
      after = search(step_, *red + 256 * *blue, field, word);
    }
    *red = after;
    *blue = after >> 8;
  }

  __device__ void push() {
    int pushes = 0;
#pragma unroll
    for (int i = 0; i < rows_per_warp; ++i) {
      const Draw chances = quad(i).draw(step_, time_, lattice_gas::for_force);
      uint2& masks = tile_.quads[row(i)][lane_index()];
      uint32_t turns = 0;
#pragma unroll
      for (int k = 0; k < 4; ++k) turns |= chances[k] < step_.force_threshold ? 1 << 8 * k : 0;
      turns &= can_turn(masks.x | masks.y);
      if (turns == 0) continue;
      turns &= ~quad(i).solids(step_);
      masks = {turned_east(masks.x, turns), turned_east(masks.y, turns)};
      // Sites past the last column are copies, which another tile counts.
      if (is_inner(i)) pushes += __popc(turns << 8 * max(0, x_ + 4 - step_.width));
    }
    pushes = warp_sum(pushes);
    if (lane_index() == 0 && pushes > 0) atomicAdd(step_.pushes, pushes);
  }

  // The slanting channels come from this column and the next on an odd row, else the one before.
  __device__ void stream(int i, uint8_t* to) const {
    const uint2 below = tile_.quads[max(row(i) - 1, 0)][lane_index()];
    const uint2 level = tile_.quads[row(i)][lane_index()];
    const uint2 above = tile_.quads[min(row(i) + 1, rows - 1)][lane_index()];
    const uint32_t from_left = (parity(i) == 1 ? east : east | north_east | south_east) * each_byte;
    const uint32_t from_right =
        (parity(i) == 1 ? west | north_west | south_west : west) * each_byte;
    constexpr uint32_t northwards = (north_east | north_west) * each_byte;
    constexpr uint32_t southwards = (south_east | south_west) * each_byte;
    const auto arrivals = [&](uint32_t up, uint32_t along, uint32_t down) {
      const uint32_t here = select(northwards, up, select(southwards, down, along));
      const uint32_t left = left_neighbours(here);
      const uint32_t right = right_neighbours(here);
      return select(from_left, left, select(from_right, right, here));
    };
    const uint32_t red = arrivals(below.x, level.x, above.x);
    const uint32_t blue = arrivals(below.y, level.y, above.y);
    if (!is_inner(i)) return;
    const Quad<Aligned> at{x_, top_ + row(i)};
    at.store(step_, to, red);
    at.store(step_, to + step_.sites(), blue);
  }

  const Step& step_;
  uint32_t time_;
  Halo halo_;
  int left_;
  int top_;
  int x_;
  int y_[rows_per_warp];
  Tile& tile_ = *reinterpret_cast<Tile*>(shared_memory());
  uint8_t* colours_ = reinterpret_cast<uint8_t*>(&tile_ + 1);
};

template <bool Aligned, bool RangeOne, bool ZeroTemperature>
__global__ void __launch_bounds__(threads)
    tile_kernel(const __grid_constant__ Step step, uint32_t time, int tiles_across,
                const uint8_t* from, uint8_t* to) {
  TileStep<Aligned, RangeOne, ZeroTemperature>(step, time, tiles_across).run(from, to);
}

template <bool Aligned>
auto* kernel_for(const Step& step) {
  if (step.odds_count > 1) return tile_kernel<Aligned, false, false>;
  return step.range == 1 ? tile_kernel<Aligned, true, true> : tile_kernel<Aligned, false, true>;
}

}  // namespace

void step_tiles(const Step& step, uint32_t time, const uint8_t* from, uint8_t* to,
                cudaStream_t stream) {
  const int across = static_cast<int>(ceil_div(step.width, inner_columns));
  const Grid grid{across * ceil_div(step.height, inner_rows), threads,
                  int64_t{sizeof(Tile)} + Halo(step.range).bytes()};
  launch(step.width % 4 == 0 ? kernel_for<true>(step) : kernel_for<false>(step), grid, stream, step,
         time, across, from, to);
}

}  // namespace reprise::gpu::lattice_gas_kernels
