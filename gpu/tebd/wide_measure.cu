// The density matrices of a wide chain. The steps are those of measure.cu, but each product is a
// launch of its own, in tiles.
#include "gpu/support/warp.cuh"
#include "gpu/tebd/wide.cuh"

namespace reprise::gpu::tebd_kernels {
namespace {

// An environment that takes in a site, after `done` others. Odd passes come from the right.
template <class T>
struct Absorbing {
  __device__ Absorbing(const tebd::Chain<T>& chain, const MeasuringSpace<T>& space,
                       std::int64_t pass, int done)
      : d(chain.shape.d),
        chi(chain.shape.chi),
        from_right(pass % 2 == 1),
        half_done(space.temporaries + pass * chain.shape.tensor_size()) {
    const int from = from_right ? chain.shape.sites - done : done;
    const int to = from_right ? from - 1 : from + 1;
    near = chain.dim(pass / 2, from);
    far = chain.dim(pass / 2, to);
    tensor = chain.tensor(pass / 2, min(from, to));
    old = environment(chain, space, pass / 2, from, from_right);
    next = environment(chain, space, pass / 2, to, from_right);
  }

  // B[n, s, f], where n faces the part that is already contracted.
  __device__ T b(int n, int s, int f) const {
    return from_right ? tensor[(f * d + s) * chi + n] : tensor[(n * d + s) * chi + f];
  }
  __device__ Fastest in_b() const { return from_right ? Fastest::summed : Fastest::kept; }

  int d;
  int chi;
  bool from_right;
  T* half_done;  // (s, bra, far)
  int near;
  int far;
  const T* tensor;
  T* old;
  T* next;
};

template <class T>
__global__ void ends_kernel(tebd::Chain<T> chain, MeasuringSpace<T> space) {
  *Absorbing<T>(chain, space, blockIdx.x, 0).old = from_real<T>(1);
}

template <class T>
__global__ void __launch_bounds__(threads)
    absorb_ket_kernel(tebd::Chain<T> chain, int done, MeasuringSpace<T> space) {
  const Tile tile({chain.shape.chi, chain.shape.chi});
  const int s = tile.matrix % chain.shape.d;
  const Absorbing<T> at(chain, space, tile.matrix / chain.shape.d, done);
  tile.product(
      {at.near, at.far}, at.near, Fastest::summed,
      [&](int bra, int ket) { return at.old[bra * at.chi + ket]; }, at.in_b(),
      [&](int ket, int f) { return at.b(ket, s, f); },
      [&](int bra, int f, T sum) { at.half_done[(s * at.near + bra) * at.chi + f] = sum; });
}

template <class T>
__global__ void __launch_bounds__(threads)
    absorb_bra_kernel(tebd::Chain<T> chain, int done, MeasuringSpace<T> space) {
  const Tile tile({chain.shape.chi, chain.shape.chi});
  const Absorbing<T> at(chain, space, tile.matrix, done);
  const double scale = 1 / real_part(at.old[0]);
  tile.product(
      {at.far, at.far}, at.d * at.near, at.in_b(),
      [&](int bra, int k) { return conjugate(at.b(k % at.near, k / at.near, bra)); }, Fastest::kept,
      [&](int k, int ket) { return at.half_done[k * at.chi + ket]; },
      [&](int bra, int ket, T sum) { at.next[bra * at.chi + ket] = sum * scale; });
}

// The part of a group's two-site matrices that has the states s d + t.
template <class T>
struct Part {
  __device__ Part(const Bond<T>& bond, T* matrices, std::int64_t index, int st)
      : size{bond.rows / bond.d, bond.columns / bond.d},
        first(matrices + (index * bond.side + st / bond.d) * bond.side +
              st % bond.d * size.columns),
        pitch(bond.d * bond.side) {}

  __device__ T& operator()(int a, int c) const { return first[a * pitch + c]; }

  Extent size;
  T* first;
  int pitch;
};

// Multiplies each part by its bond's environment on one side.
template <class T>
__global__ void __launch_bounds__(threads)
    enclose_kernel(tebd::Chain<T> chain, Group group, bool on_right, T* parts, T* products,
                   MeasuringSpace<T> space) {
  const int chi = chain.shape.chi;
  const int states = chain.shape.d * chain.shape.d;
  const Tile tile({chi, chi});
  const Bond<T> bond = group.bond(chain, tile.matrix / states);
  const Part<T> from(bond, parts, tile.matrix / states, tile.matrix % states);
  const Part<T> to(bond, products, tile.matrix / states, tile.matrix % states);
  const T* around = environment(chain, space, bond.set, bond.site + (on_right ? 2 : 0), on_right);
  tile.product(
      from.size, on_right ? from.size.columns : from.size.rows, Fastest::summed,
      [&](int a, int ket) { return on_right ? from(a, ket) : around[a * chi + ket]; },
      on_right ? Fastest::summed : Fastest::kept,
      [&](int ket, int c) { return on_right ? around[c * chi + ket] : from(ket, c); },
      [&](int a, int c, T sum) { to(a, c) = sum; });
}

// A block for each element (ket, bra) of each bond's density matrix.
template <class T>
__global__ void __launch_bounds__(threads)
    overlap_kernel(tebd::Chain<T> chain, Group group, T* enclosed, T* bare,
                   MeasuringSpace<T> space) {
  const int states = chain.shape.d * chain.shape.d;
  const int index = blockIdx.x / (states * states);
  const int element = blockIdx.x % (states * states);
  const Bond<T> bond = group.bond(chain, index);
  const Part<T> ket(bond, enclosed, index, element / states);
  const Part<T> bra(bond, bare, index, element % states);
  T sum{};
  for (int a = warp_index(); a < ket.size.rows; a += threads / warp_size) {
    for (int c = lane_index(); c < ket.size.columns; c += warp_size)
      sum = multiply_add(ket(a, c), conjugate(bra(a, c)), sum);
  }
  __shared__ T of_warps[threads / warp_size];
  sum = group_sum(sum, warp_size);
  if (lane_index() == 0) of_warps[warp_index()] = sum;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (int warp = 1; warp < threads / warp_size; ++warp) sum = sum + of_warps[warp];
  space.densities[(bond.set * chain.shape.sites + bond.site) * states * states + element] = sum;
}

}  // namespace

template <class T>
void find_wide_densities(const tebd::Chain<T>& chain, const MeasuringSpace<T>& space,
                         cudaStream_t stream) {
  const tebd::ChainShape& shape = chain.shape;
  const auto tiled = [&](std::int64_t count) {
    return Tile::grid(count, Extent{shape.chi, shape.chi});
  };
  launch(ends_kernel<T>, {2 * shape.sets, 1}, stream, chain, space);
  for (int done = 0; done + 2 < shape.sites; ++done) {
    launch(absorb_ket_kernel<T>, tiled(2 * shape.sets * shape.d), stream, chain, done, space);
    launch(absorb_bra_kernel<T>, tiled(2 * shape.sets), stream, chain, done, space);
  }
  for (const int parity : {0, 1}) {
    for_each_group(shape, parity, [&](Group group) {
      T* bare = space.temporaries;
      T* with_left = bare + group.count * shape.d * shape.tensor_size();
      T* with_both = with_left + (with_left - bare);
      const Grid parts = tiled(group.count * shape.d * shape.d);
      join_sites(chain, group, bare, stream);
      launch(enclose_kernel<T>, parts, stream, chain, group, false, bare, with_left, space);
      launch(enclose_kernel<T>, parts, stream, chain, group, true, with_left, with_both, space);
      launch(overlap_kernel<T>, {group.count * shape.term_size(), threads}, stream, chain, group,
             with_both, bare, space);
    });
  }
}

#define REPRISE_INSTANTIATE(T) \
  template void find_wide_densities(const tebd::Chain<T>&, const MeasuringSpace<T>&, cudaStream_t);
REPRISE_INSTANTIATE(double)
REPRISE_INSTANTIATE(Complex<double>)

}  // namespace reprise::gpu::tebd_kernels
