#include <cuda/std/bit>

#include "gpu/gpe/integrals.cuh"
#include "gpu/support/warp.cuh"

namespace reprise::gpu::gpe_kernels {
namespace {

constexpr int threads = 256;
constexpr int most_blocks = 1024;

// A result is a row of doubles, which are summed one by one.
template <class Result>
using Terms = std::array<double, sizeof(Result) / sizeof(double)>;

// Sums `term` over all indices, into a result for each block.
template <class Result, class Term>
__global__ void add_up(int64_t count, Term term, Result* results) {
  Terms<Result> sums{};
  for (int64_t i = int64_t{blockIdx.x} * threads + threadIdx.x; i < count;
       i += int64_t{gridDim.x} * threads) {
    const auto terms = cuda::std::bit_cast<Terms<Result>>(term(i));
    for (std::size_t t = 0; t < sums.size(); ++t) sums[t] += terms[t];
  }
  for (double& sum : sums) {
    sum = block_sum(sum);
    __syncthreads();
  }
  if (threadIdx.x == 0) results[blockIdx.x] = cuda::std::bit_cast<Result>(sums);
}

template <class Result>
struct Stored {
  __device__ Result operator()(int64_t index) const { return values[index]; }
  const Result* values;
};

template <class T>
struct Atoms {
  __device__ double operator()(int64_t index) const {
    return mesh.weight(mesh.site(index)) * squared(psi[index]);
  }

  Mesh mesh;
  const T* psi;
};

__device__ gpe::Squares squares_at(const Mesh& mesh, Site at, double atoms) {
  const auto square = [&](int a) { return atoms * squared(mesh.sides[a].position(at[a])); };
  if (mesh.sides[1].name == 'z') return {square(0), square(2), square(1)};
  return {square(0), square(1), square(2)};
}

template <class T>
struct Sizes {
  __device__ gpe::Squares operator()(int64_t index) const {
    const Site at = mesh.site(index);
    return squares_at(mesh, at, mesh.weight(at) * squared(psi[index]));
  }

  Mesh mesh;
  const T* psi;
};

template <class T>
struct Everything {
  __device__ gpe::Integrals operator()(int64_t index) const {
    const Site at = mesh.site(index);
    const double weight = mesh.weight(at);
    const double density = squared(psi[index]);
    bool is_centre = true;
    for (int a = 0; a < 3; ++a) is_centre = is_centre && at[a] == mesh.sides[a].points / 2;
    const auto value = [&](int64_t offset) { return psi[index + offset]; };
    const auto modulus = [&](int64_t offset) { return sqrt(squared(value(offset))); };
    return {.kinetic = weight / 2 * squared_gradient(at, value),
            .modulus_kinetic = weight / 2 * squared_gradient(at, modulus),
            .contact = weight * density * density,
            .dipolar = weight * density * phi[index],
            .squares = squares_at(mesh, at, weight * density),
            .central_density = is_centre ? density : 0};
  }

  // Five points wide, three beside a wall, and 0 on it.
  template <class Field>
  __device__ double squared_gradient(Site at, Field field) const {
    double sum = 0;
#pragma unroll
    for (int a = 0; a < 3; ++a) {
      const int to_wall = min(at[a], mesh.sides[a].points - 1 - at[a]);
      if (to_wall == 0) continue;
      const auto rise = [&](int n) {
        return field(n * mesh.stride(a)) + -field(-n * mesh.stride(a));
      };
      const auto slope = to_wall == 1 ? rise(1) * 0.5 : rise(1) * (2.0 / 3) + rise(2) * (-1.0 / 12);
      sum += squared(slope) / squared(mesh.sides[a].spacing);
    }
    return sum;
  }

  Mesh mesh;
  const T* psi;
  const double* phi;
};

template <class T>
struct Divide {
  __device__ void operator()(int64_t index) const {
    psi[index] = psi[index] * rsqrt(*atoms);
    if (index == 0 && norm != nullptr) *norm = sqrt(*atoms);
  }

  T* psi;
  const double* atoms;
  double* norm;
};

template <class T>
struct Square {
  __device__ void operator()(int64_t index) const { density[index] = squared(psi[index]); }

  const T* psi;
  double* density;
};

}  // namespace

template <class T>
Integrator<T>::Integrator(const Mesh& mesh, T* psi, cudaStream_t stream)
    : mesh_(mesh),
      psi_(psi),
      stream_(stream),
      atoms_(1),
      partial_sums_(most_blocks * sizeof(gpe::Integrals)) {}

template <class T>
template <class Integrand, class Result>
void Integrator<T>::integrate(Integrand integrand, Result* result) const {
  auto* partial = reinterpret_cast<Result*>(partial_sums_.data());
  const int64_t blocks = std::min<int64_t>(most_blocks, ceil_div(mesh_.points(), threads));
  launch(add_up<Result, Integrand>, {blocks, threads}, stream_, mesh_.points(), integrand, partial);
  launch(add_up<Result, Stored<Result>>, {1, threads}, stream_, blocks, Stored<Result>{partial},
         result);
}

template <class T>
void Integrator<T>::normalise(double* norm) const {
  integrate(Atoms<T>{mesh_, psi_}, atoms_.data());
  launch_each(mesh_.points(), Divide<T>{psi_, atoms_.data(), norm}, stream_);
}

template <class T>
void Integrator<T>::write_squares(gpe::Squares* squares) const {
  integrate(Sizes<T>{mesh_, psi_}, squares);
}

template <class T>
void Integrator<T>::write_integrals(const double* phi, gpe::Integrals* integrals) const {
  integrate(Everything<T>{mesh_, psi_, phi}, integrals);
}

template <class T>
void Integrator<T>::write_density(double* density) const {
  launch_each(mesh_.points(), Square<T>{psi_, density}, stream_);
}

template class Integrator<double>;
template class Integrator<Complex<double>>;

}  // namespace reprise::gpu::gpe_kernels
