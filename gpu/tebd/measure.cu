// Expectation values of a chain. The environments to the left and to the right are two serial
// passes, which run side by side. Every bond's density matrix then follows independently.
#include "gpu/support/warp.cuh"
#include "gpu/tebd/wide.cuh"

namespace reprise::gpu {
namespace tebd_kernels {
namespace {

constexpr int environment_threads = 512;

template <class T>
__global__ void __launch_bounds__(environment_threads)
    environment_kernel(tebd::Chain<T> chain, MeasuringSpace<T> space) {
  const int sites = chain.shape.sites;
  const int d = chain.shape.d;
  const int chi = chain.shape.chi;
  const std::int64_t set = blockIdx.x / 2;
  const bool right = blockIdx.x % 2 == 1;
  // B[near, s, far], where `near` faces the part that is already contracted.
  const int near_stride = right ? 1 : d * chi;
  const int far_stride = right ? d * chi : 1;
  T* half_done = space.temporaries + blockIdx.x * chain.shape.tensor_size();
  if (threadIdx.x == 0) *environment(chain, space, set, right ? sites : 0, right) = from_real<T>(1);
  __syncthreads();

  for (int done = 0; done + 2 < sites; ++done) {
    const int from = right ? sites - done : done;
    const int to = right ? from - 1 : from + 1;
    const int near = chain.dim(set, from);
    const int far = chain.dim(set, to);
    const T* b = chain.tensor(set, min(from, to));
    const T* old = environment(chain, space, set, from, right);
    T* next = environment(chain, space, set, to, right);
    const double scale =
        1 / real_part(old[0]);  // Else a long chain's norm would drift out of range.

    product(
        near, d * far, near, [&](int bra, int ket) { return old[bra * chi + ket]; },
        [&](int ket, int sf) {
          return b[ket * near_stride + sf / far * chi + sf % far * far_stride];
        },
        [&](int bra, int sf, T sum) { half_done[(sf / far * near + bra) * chi + sf % far] = sum; });
    for (int s = 0; s < d; ++s) {
      product(
          far, far, near,
          [&](int bra, int n) {
            return conjugate(b[n * near_stride + s * chi + bra * far_stride]);
          },
          [&](int n, int ket) { return half_done[(s * near + n) * chi + ket]; },
          [&](int bra, int ket, T sum) {
            next[bra * chi + ket] = (s == 0 ? T{} : next[bra * chi + ket]) + sum * scale;
          });
    }
  }
}

template <class T>
__global__ void __launch_bounds__(threads)
    density_kernel(tebd::Chain<T> chain, int parity, MeasuringSpace<T> space) {
  const Bond<T> bond(chain, parity);
  const int d = bond.d;
  const int side = bond.side;
  const int left_dim = bond.rows / d;
  const int right_dim = bond.columns / d;
  T* bare = space.temporaries + std::int64_t{3} * blockIdx.x * side * side;
  T* with_left = bare + side * side;
  T* with_both = with_left + side * side;
  const T* left = environment(chain, space, bond.set, bond.site, false);
  const T* right = environment(chain, space, bond.set, bond.site + 2, true);

  bond.join(chain.dim(bond.set, bond.site + 1), bare);
  for (int s = 0; s < d; ++s) {
    product(
        left_dim, bond.columns, left_dim,
        [&](int bra, int ket) { return left[bra * bond.chi + ket]; },
        [&](int ket, int column) { return bare[(ket * d + s) * side + column]; },
        [&](int bra, int column, T sum) { with_left[(bra * d + s) * side + column] = sum; });
  }
  for (int t = 0; t < d; ++t) {
    product(
        bond.rows, right_dim, right_dim,
        [&](int row, int ket) { return with_left[row * side + ket * d + t]; },
        [&](int ket, int bra) { return right[bra * bond.chi + ket]; },
        [&](int row, int bra, T sum) { with_both[row * side + bra * d + t] = sum; });
  }

  // A warp for each element (ket, bra).
  T* rho = space.densities + (bond.set * chain.shape.sites + bond.site) * chain.shape.term_size();
  for (int element = warp_index(); element < d * d * d * d; element += threads / warp_size) {
    const auto offset = [&](int st) { return st / d * side + st % d; };
    T sum{};
    for (int n = lane_index(); n < left_dim * right_dim; n += warp_size) {
      const int corner = (n / right_dim * side + n % right_dim) * d;
      sum = multiply_add(with_both[corner + offset(element / (d * d))],
                         conjugate(bare[corner + offset(element % (d * d))]), sum);
    }
    sum = group_sum(sum, warp_size);
    if (lane_index() == 0) rho[element] = sum;
  }
}

template <class T>
__device__ double trace_of(const T* rho, int states) {
  double trace = 0;
  for (int i = 0; i < states; ++i) trace += real_part(rho[i * states + i]);
  return trace;
}

// Of the site whose digit of the two-site state has this place value: d for the first, 1 for the
// second.
template <class T>
__device__ tebd::Spin spin_of(const T* rho, int d, int place) {
  const double total = (d - 1) / 2.0;
  const double norm = 1 / trace_of(rho, d * d);
  tebd::Spin spin;
  for (int i = 0; i < d * d; ++i) {
    const double m = total - i / place % d;
    spin.z += norm * m * real_part(rho[i * d * d + i]);
    if (m > -total)
      spin.x +=
          norm * sqrt(total * (total + 1) - m * (m - 1)) * real_part(rho[i * d * d + i + place]);
  }
  return spin;
}

template <class T>
__global__ void __launch_bounds__(threads)
    reading_kernel(tebd::Chain<T> chain, const T* terms, MeasuringSpace<T> space,
                   tebd::Reading* readings, tebd::Spin* spins) {
  const int sites = chain.shape.sites;
  const int d = chain.shape.d;
  const std::int64_t set = blockIdx.x;
  tebd::Reading sums;
  for (int site = threadIdx.x; site < sites; site += threads) {
    const int bond = min(site, sites - 2);
    const T* rho = space.densities + (set * sites + bond) * chain.shape.term_size();
    const tebd::Spin spin = spin_of(rho, d, site == bond ? d : 1);
    spins[set * sites + site] = spin;
    sums.staggered_sz += (site % 2 == 0 ? spin.z : -spin.z) / sites;
    if (site != bond) continue;
    const T* h = terms + chain.shape.term_offset(set, bond);
    T energy{};
    for (int n = 0; n < chain.shape.term_size(); ++n)
      energy = multiply_add(conjugate(h[n]), rho[n], energy);
    sums.energy += real_part(energy) / trace_of(rho, d * d);
    sums.discarded_weight += chain.losses[chain.cut(set, bond + 1)].discarded;
  }
  for (int i = threadIdx.x; i < chain.dim(set, sites / 2); i += threads) {
    const double chance = squared(chain.values(set, sites / 2)[i]);
    sums.entropy -= chance * log(chance);
  }
  for (double* sum : {&sums.energy, &sums.staggered_sz, &sums.entropy, &sums.discarded_weight}) {
    *sum = block_sum(*sum);
    __syncthreads();
  }
  if (threadIdx.x == 0) readings[set] = sums;
}

}  // namespace
}  // namespace tebd_kernels

template <class T>
void measure_chain(const tebd::Chain<T>& chain, const T* terms, tebd::Reading* readings,
                   tebd::Spin* spins, void* scratch, cudaStream_t stream) {
  using namespace tebd_kernels;
  using D = OnDevice<T>;
  const tebd::ChainShape& shape = chain.shape;
  Arena arena(scratch);
  const MeasuringSpace<D> space(shape, arena);
  if (is_wide(shape)) {
    find_wide_densities(on_device(chain), space, stream);
  } else {
    launch(environment_kernel<D>, {2 * shape.sets, environment_threads}, stream, on_device(chain),
           space);
    for (const int parity : {0, 1}) {
      launch(density_kernel<D>, {shape.sets * shape.bonds_in_layer(parity), threads}, stream,
             on_device(chain), parity, space);
    }
  }
  launch(reading_kernel<D>, {shape.sets, threads}, stream, on_device(chain),
         reinterpret_cast<const D*>(terms), space, readings, spins);
}

#define REPRISE_INSTANTIATE(T)                                                                     \
  template void measure_chain(const tebd::Chain<T>&, const T*, tebd::Reading*, tebd::Spin*, void*, \
                              cudaStream_t);
REPRISE_INSTANTIATE(double)
REPRISE_INSTANTIATE(std::complex<double>)

}  // namespace reprise::gpu
