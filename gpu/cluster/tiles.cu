// The tuned labelling. A thread takes a word of 32 sites, in which bit operations find the runs
// joined along x. Only a run's first site enters the union-find, which stays in shared memory for a
// whole tile. A second kernel then joins the tiles across their faces.
#include <algorithm>
#include <bit>

#include "gpu/cluster/forest.cuh"
#include "gpu/cluster/runs.cuh"
#include "gpu/support/warp.cuh"

namespace reprise::gpu::cluster_kernels {
namespace {

constexpr unsigned tile_words = 256;
constexpr int face_threads = 256;

// A word's place: x counts words.
struct Place {
  unsigned x, y, z;
};

// Sides are powers of two, and as near a square or a cube of sites as the lattice allows.
struct Tiling {
  explicit Tiling(const Lattice& lattice) {
    const auto fit = [](int side, unsigned room) {
      return std::min(std::bit_ceil<unsigned>(side), room);
    };
    side.z = fit(lattice.lz, 16);
    side.y = fit(lattice.ly, lattice.lz > 1 ? tile_words / side.z : 64);
    side.x = fit(lattice.row_words(), tile_words / (side.y * side.z));
    count = {static_cast<unsigned>(ceil_div(lattice.row_words(), side.x)),
             static_cast<unsigned>(ceil_div(lattice.ly, side.y)),
             static_cast<unsigned>(ceil_div(lattice.lz, side.z))};
  }

  constexpr unsigned words() const { return side.x * side.y * side.z; }
  constexpr unsigned tiles() const { return count.x * count.y * count.z; }
  __device__ Place origin(unsigned tile) const {
    return {tile % count.x * side.x, tile / count.x % count.y * side.y,
            tile / (count.x * count.y) * side.z};
  }

  Place side{};
  Place count{};
};

__device__ void unite(Site* parents, Site a, Site b) {
  while (a != b) unite_step(parents, a, b);
}

struct alignas(16) Word {
  std::uint32_t along;
  Site first_site;
  int width;  // In sites: none for a word outside the lattice.
};

__global__ void __launch_bounds__(tile_words) label_tiles(Forest forest, Tiling tiling) {
  auto* parents = reinterpret_cast<Site*>(shared_memory());
  auto* words = reinterpret_cast<Word*>(parents + 32 * blockDim.x);

  const Lattice& lattice = forest.lattice;
  const Block block(tiling.tiles());
  const Place side = tiling.side;
  const Place origin = tiling.origin(block.index);
  const unsigned word = threadIdx.x;
  const Place local{word % side.x, word / side.x % side.y, word / (side.x * side.y)};
  const Place at{origin.x + local.x, origin.y + local.y, origin.z + local.z};
  const bool exists =
      local.z < side.z && at.x < lattice.row_words() && at.y < lattice.ly && at.z < lattice.lz;
  const Site row = at.z * lattice.ly + at.y;
  const auto load = [&](int axis, bool wanted) {
    return exists && wanted ? forest.bonds_of(block.chain, axis)[row * lattice.row_words() + at.x]
                            : 0;
  };
  const std::uint32_t own = load(0, true);
  const std::uint32_t across_y = load(1, local.y + 1 < side.y && at.y + 1 < lattice.ly);
  const std::uint32_t across_z = load(2, local.z + 1 < side.z && at.z + 1 < lattice.lz);
  words[word] = {own, row * lattice.lx + 32 * at.x,
                 exists ? lattice.lx - 32 * static_cast<int>(at.x) : 0};
#pragma unroll
  for (int i = 0; i < 32; ++i) parents[i * blockDim.x + word] = i * blockDim.x + word;
  __syncthreads();

  if (own >> 31 != 0 && local.x + 1 < side.x && at.x + 1 < lattice.row_words()) {
    unite(parents, 32 * word + run_start(own, 31), 32 * (word + 1));
  }
  const auto join = [&](std::uint32_t across, unsigned beyond) {
    const std::uint32_t theirs = across == 0 ? 0 : words[beyond].along;
    unite_each(parents, without_spares(across, own, theirs), [&](unsigned x, Site& a, Site& b) {
      a = 32 * word + run_start(own, x);
      b = 32 * beyond + run_start(theirs, x);
    });
  };
  join(across_y, word + side.x);
  join(across_z, word + side.x * side.y);
  __syncthreads();

  // Words go in order, and each leaves its runs pointing at their roots for the later ones.
  Site* labels = forest.labels_of(block.chain) + lane_index();
  for (unsigned next = warp_index(); next < tiling.words(); next += blockDim.x / warp_size) {
    const Word sites = words[next];
    const Site start = 32 * next + run_start(sites.along, lane_index());
    const Site parent = parents[start];
    const Site root = root_of(parents, parent);
    if (root != parent && start % 32 == lane_index()) atomicMin(parents + start, root);
    if (lane_index() < sites.width)
      labels[sites.first_site] = words[root / 32].first_site + root % 32;
  }
}

// A thread for each bond that leaves a tile along `axis`, or wraps around the lattice.
__global__ void __launch_bounds__(face_threads)
    join_tiles(Forest forest, Tiling tiling, Place ends, unsigned share) {
  const Lattice& lattice = forest.lattice;
  const Block block(share);
  const auto last_of = [](unsigned tile, unsigned side, unsigned length) {
    return min((tile + 1) * side, length) - 1;
  };
  const Site lx = lattice.lx;
  const Site ly = lattice.ly;
  const Site lz = lattice.lz;

  const int axis = block.index < ends.x ? 0 : block.index < ends.y ? 1 : 2;
  const Site bond = (block.index - (axis == 0   ? 0
                                    : axis == 1 ? ends.x
                                                : ends.y)) *
                        face_threads +
                    threadIdx.x;
  Place from{};
  Place to{};
  if (axis == 0) {
    const Site row = bond / tiling.count.x;
    from = to = {last_of(bond % tiling.count.x, 32 * tiling.side.x, lx), row % ly, row / ly};
    to.x = from.x + 1 == lx ? 0 : from.x + 1;
  } else if (axis == 1) {
    const Site line = bond / lx;
    from =
        to = {bond % lx, last_of(line % tiling.count.y, tiling.side.y, ly), line / tiling.count.y};
    to.y = from.y + 1 == ly ? 0 : from.y + 1;
  } else {
    const Site line = bond / lx;
    if (line / ly >= tiling.count.z) return;
    from = to = {bond % lx, line % ly, last_of(line / ly, tiling.side.z, lz)};
    to.z = from.z + 1 == lz ? 0 : from.z + 1;
  }
  if (from.z >= lz) return;

  const auto load = [&](int plane, const Place& at) {
    return forest.bonds_of(block.chain,
                           plane)[(at.z * ly + at.y) * lattice.row_words() + at.x / 32];
  };
  std::uint32_t open = load(axis, from);
  if (axis != 0) open = without_spares(open, load(0, from), load(0, to));
  if ((open >> from.x % 32 & 1) == 0) return;
  Site* labels = forest.labels_of(block.chain);
  const auto label = [&](const Place& at) { return labels[(at.z * ly + at.y) * lx + at.x]; };
  unite(labels, label(from), label(to));
}

}  // namespace

void grow_by_tiles(const Forest& forest, cudaStream_t stream) {
  const Lattice& lattice = forest.lattice;
  const Tiling tiling(lattice);
  const int threads = std::max<int>(tiling.words(), warp_size);
  launch(label_tiles,
         {forest.chains * tiling.tiles(), threads,
          threads * std::int64_t{sizeof(Word) + 32 * sizeof(Site)}},
         stream, forest, tiling);

  const auto blocks = [&](int side, unsigned faces) {
    return static_cast<unsigned>(ceil_div(lattice.sites() / side * faces, face_threads));
  };
  Place ends{blocks(lattice.lx, tiling.count.x)};
  ends.y = ends.x + blocks(lattice.ly, tiling.count.y);
  ends.z = ends.y + (lattice.dimensions == 3 ? blocks(lattice.lz, tiling.count.z) : 0);
  launch(join_tiles, {forest.chains * ends.z, face_threads}, stream, forest, tiling, ends, ends.z);
}

}  // namespace reprise::gpu::cluster_kernels
