// A layer is three steps, each over all its bonds: form theta, decompose, and cut. Only s and V
// are needed, so the tuned SVD skips its last kernel and never touches U. Each bond has one
// block of threads; blocks.cu takes wider bonds, and those in Sz blocks.
#include <algorithm>

#include "gpu/tebd/wide.cuh"

namespace reprise::gpu {
namespace tebd_kernels {
namespace {

template <class T>
struct UpdatingSpace {
  UpdatingSpace(const tebd::ChainShape& shape, SvdChoice choice, Arena& arena)
      : thetas({shape.sets * shape.bonds_in_layer(0), shape.d * shape.chi, shape.d * shape.chi},
               arena),
        sizes(arena.take<std::int32_t>(2 * thetas.shape.batch)),
        scratch(arena.take<char>(thetas.scratch_bytes(choice))) {}

  // The place of U, which is not computed, holds C.
  __device__ T* gated() const { return &thetas.u(blockIdx.x, 0, 0); }

  Decompositions<T> thetas;
  std::int32_t* sizes;
  void* scratch;
};

// C = G B_i B_(i+1), and theta = L_i C.
template <class T>
__global__ void __launch_bounds__(threads)
    form_kernel(tebd::Chain<T> chain, const T* gates, int parity, UpdatingSpace<T> space,
                bool pad) {
  const Bond<T> bond(chain, parity);
  const int d = bond.d;
  T* joined = &space.thetas.v(blockIdx.x, 0, 0);
  bond.join(chain.dim(bond.set, bond.site + 1), joined);

  const T* gate = gates + chain.shape.term_offset(bond.set, bond.site);
  const double* weights = chain.values(bond.set, bond.site);
  for (int n = threadIdx.x; n < (pad ? bond.side : bond.rows) * bond.side; n += threads) {
    const int row = n / bond.side;
    const int column = n % bond.side;
    T sum{};
    if (row < bond.rows && column < bond.columns) {
      const T* entry = gate + (row % d * d + column % d) * d * d;
      const T* block = joined + row / d * d * bond.side + column / d * d;
      for (int s = 0; s < d; ++s) {
        for (int t = 0; t < d; ++t) sum = multiply_add(*entry++, block[s * bond.side + t], sum);
      }
    }
    space.gated()[n] = sum;
    space.thetas.a(blockIdx.x, row, column) = sum * weights[row / d];
  }
  if (threadIdx.x < 2)
    space.sizes[2 * std::int64_t{blockIdx.x} + threadIdx.x] =
        threadIdx.x == 0 ? bond.rows : bond.columns;
}

// L_(i+1) = s / nu, B_(i+1) = V^H and B_i = C V / nu.
template <class T>
__global__ void __launch_bounds__(threads)
    cut_kernel(tebd::Chain<T> chain, int parity, UpdatingSpace<T> space) {
  const Bond<T> bond(chain, parity);
  const double* s = space.thetas.values(blockIdx.x);
  const Cut cut(s, min(bond.rows, bond.columns), bond.chi, chain.shape.cutoff);
  const std::int64_t middle = chain.cut(bond.set, bond.site + 1);
  cut.record(s, space.thetas.sweeps[blockIdx.x] > 0, bond.chi,
             chain.values(bond.set, bond.site + 1), chain.losses[middle]);
  if (threadIdx.x == 0) chain.dims[middle] = cut.kept;

  const T* v = &space.thetas.v(blockIdx.x, 0, 0);
  for (int n = threadIdx.x; n < bond.side * bond.chi; n += threads) {
    const int j = n / bond.side;
    const int column = n % bond.chi * bond.d + n / bond.chi % bond.d;
    bond.second[n] =
        j < cut.kept && column < bond.columns ? conjugate(v[column * bond.side + j]) : T{};
    if (n / bond.chi >= bond.rows || n % bond.chi >= cut.kept) bond.first[n] = T{};
  }
  const T* c = space.gated();
  product(
      bond.rows, cut.kept, bond.columns, [&](int row, int k) { return c[row * bond.side + k]; },
      [&](int k, int j) { return v[k * bond.side + j]; },
      [&](int row, int j, T sum) { bond.first[row * bond.chi + j] = sum * cut.inverse_norm; });
}

bool goes_in_blocks(const tebd::ChainShape& shape, SvdChoice choice) {
  return !choice && (is_wide(shape) || shape.method == tebd::Method::blocks);
}

}  // namespace
}  // namespace tebd_kernels

template <class T>
std::int64_t chain_scratch_bytes(const tebd::ChainShape& shape, SvdChoice choice) {
  using namespace tebd_kernels;
  Arena measuring;
  const MeasuringSpace<OnDevice<T>> one(shape, measuring);
  if (goes_in_blocks(shape, choice))
    return std::max(block_scratch_bytes<OnDevice<T>>(shape), measuring.used());
  Arena updating;
  const UpdatingSpace<OnDevice<T>> other(shape, choice, updating);
  return std::max(updating.used(), measuring.used());
}

template <class T>
void update_layer(const tebd::Chain<T>& chain, const T* gates, int parity, SvdChoice choice,
                  void* scratch, cudaStream_t stream) {
  using namespace tebd_kernels;
  using D = OnDevice<T>;
  if (goes_in_blocks(chain.shape, choice))
    return update_in_blocks(on_device(chain), reinterpret_cast<const D*>(gates), parity, scratch,
                            stream);
  Arena arena(scratch);
  const UpdatingSpace<D> space(chain.shape, choice, arena);
  const Grid grid{chain.shape.sets * chain.shape.bonds_in_layer(parity), threads};
  // The paper's designs take no ragged batch, and get zero padding instead.
  const bool pad = choice.has_value();
  launch(form_kernel<D>, grid, stream, on_device(chain), reinterpret_cast<const D*>(gates), parity,
         space, pad);
  svd::Batch<T> batch = space.thetas.first(grid.blocks);
  batch.u = {};
  batch.sizes = pad ? nullptr : space.sizes;
  decompose(batch, {.cutoff = chain.shape.cutoff / 100}, choice, space.scratch, stream);
  launch(cut_kernel<D>, grid, stream, on_device(chain), parity, space);
}

#define REPRISE_INSTANTIATE(T)                                                      \
  template std::int64_t chain_scratch_bytes<T>(const tebd::ChainShape&, SvdChoice); \
  template void update_layer(const tebd::Chain<T>&, const T*, int, SvdChoice, void*, cudaStream_t);
REPRISE_INSTANTIATE(double)
REPRISE_INSTANTIATE(std::complex<double>)

}  // namespace reprise::gpu
