// The paper's design: a kernel for each operation, the trap stored as a grid, and a thread for each
// line, whose eliminated values go through global memory. The authors launch the cube of the number
// of multiprocessors in blocks, nearly all idle on a modern card. Here a launch fits its work.
#include "gpu/gpe/dipoles.cuh"
#include "gpu/gpe/scheme.cuh"

namespace reprise::gpu::gpe_kernels {
namespace {

// Lines are few, and small blocks spread them over more multiprocessors.
constexpr int lines_per_block = 32;

struct FillTrap {
  __device__ void operator()(int64_t index) const { trap[index] = mesh.trap(mesh.site(index)); }

  Mesh mesh;
  double* trap;
};

template <class T>
struct ApplyPotential {
  __device__ void operator()(int64_t index) const {
    const T value = psi[index];
    double potential = trap[index] + couplings.contact * squared(value);
    if (couplings.dipolar != 0) potential += couplings.dipolar * phi[index];
    psi[index] = value * propagator<T>(time_step * potential);
  }

  T* psi;
  const double* trap;
  const double* phi;
  gpe::Couplings couplings;
  double time_step;
};

// Thomas's algorithm, eliminating from the far wall.
template <class T>
__global__ void solve_lines(T* __restrict__ psi, T* __restrict__ eliminated, int64_t lines,
                            int points, int64_t stride, T r, const T* __restrict__ inverse_pivots) {
  const int64_t line = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (line >= lines) return;
  psi += line / stride * stride * points + line % stride;
  eliminated += line;

  const T diagonal = from_real<T>(1) + r * -2.0;
  T after = psi[(points - 1) * stride];
  T here = psi[(points - 2) * stride];
  T value{};
#pragma unroll 8
  for (int j = points - 2; j > 0; --j) {
    const T before = psi[(j - 1) * stride];
    value = inverse_pivots[j] * multiply_add(r, before + after + value, diagonal * here);
    eliminated[j * lines] = value;
    after = here;
    here = before;
  }
  psi[0] = psi[(points - 1) * stride] = value = T{};
#pragma unroll 8
  for (int j = 1; j < points - 1; ++j) {
    value = multiply_add(inverse_pivots[j] * r, value, eliminated[j * lines]);
    psi[j * stride] = value;
  }
}

template <class T>
class PaperScheme : public Scheme {
 public:
  explicit PaperScheme(const Evolution<T>& evolution) : run_(evolution) {
    launch_each(mesh_.points(), FillTrap{mesh_, trap_.data()}, run_.stream);
    for (int axis = 0; axis < 3; ++axis) {
      const std::complex<double> r = run_.stiffness(axis);
      std::vector<T> table(mesh_.sides[axis].points);
      std::complex<double> inverse_pivot = 0;
      for (int j = mesh_.sides[axis].points - 2; j > 0; --j) {
        inverse_pivot = 1.0 / (1.0 + r * (2.0 - r * inverse_pivot));
        table[j] = coefficient<T>(inverse_pivot);
      }
      inverse_pivots_[axis] = DeviceBuffer<T>(table);
    }
  }

  void advance(int64_t done, int64_t count) override {
    for (int64_t step = done + 1; step <= done + count; ++step) {
      if constexpr (!is_complex_v<T>) run_.integrator.normalise(nullptr);
      const gpe::Couplings couplings = run_.couplings(step);
      if (couplings.dipolar != 0) {
        run_.integrator.write_density(run_.field.data());
        convolve();
      }
      launch_each(
          mesh_.points(),
          ApplyPotential<T>{run_.psi, trap_.data(), run_.field.data(), couplings, mesh_.time_step},
          run_.stream);
      for (int axis = 0; axis < 3; ++axis) sweep(axis);
    }
  }

  void convolve() override { convolution_.apply(run_.field.data(), run_.stream); }

 private:
  void sweep(int axis) {
    const int points = mesh_.sides[axis].points;
    if (points == 1) return;
    const int64_t lines = mesh_.points() / points;
    launch(solve_lines<T>, {ceil_div(lines, lines_per_block), lines_per_block}, run_.stream,
           run_.psi, eliminated_.data(), lines, points, mesh_.stride(axis),
           coefficient<T>(run_.stiffness(axis)), inverse_pivots_[axis].data());
  }

  const Evolution<T>& run_;
  const Mesh& mesh_ = run_.mesh;
  RealConvolution convolution_{run_.model, run_.stream};
  DeviceBuffer<double> trap_{mesh_.points()};
  DeviceBuffer<T> eliminated_{mesh_.points()};
  std::array<DeviceBuffer<T>, 3> inverse_pivots_;
};

}  // namespace

template <class T>
std::unique_ptr<Scheme> make_paper_scheme(const Evolution<T>& evolution) {
  return std::make_unique<PaperScheme<T>>(evolution);
}

template std::unique_ptr<Scheme> make_paper_scheme(const Evolution<double>&);
template std::unique_ptr<Scheme> make_paper_scheme(const Evolution<Complex<double>>&);

}  // namespace reprise::gpu::gpe_kernels
