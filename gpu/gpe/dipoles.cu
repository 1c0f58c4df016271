#include "gpu/gpe/dipoles.cuh"

namespace reprise::gpu::gpe_kernels {
namespace {

using std::numbers::pi;

// Writes the interaction's transform, times `scale`, for the first `sides` waves along each axis.
struct Interaction {
  __device__ void operator()(int64_t index) const {
    const Site wave = Mesh::site_in(index, sides[1], sides[2]);
    double square = 0;
    double z_square = 0;
    for (int a = 0; a < 3; ++a) {
      const Side& side = mesh.sides[a];
      const double k = min(wave[a], side.points - wave[a]) * (2 * pi / side.points / side.spacing);
      square += k * k;
      if (side.name == 'z') z_square = k * k;
    }
    table[index] = scale * shape(sqrt(square), index == 0 ? 0 : z_square / square);
  }

  __device__ double shape(double k, double cosine_squared) const {
    if (!mesh.is_planar()) return (3 * cosine_squared - 1) * within_cutoff(k * cutoff);
    const double u = k * frozen_width / std::numbers::sqrt2;
    const double screened = 3 * u * erfcx(u) / std::numbers::inv_sqrtpi;
    return mesh.sides[1].name == 'z' ? 2 - screened : cosine_squared * screened - 1;
  }

  __device__ static double within_cutoff(double x) {
    const double square = x * x;
    if (x < 0.1) return square / 10 * (1 - square / 28 * (1 - square / 54 * (1 - square / 88)));
    return 1 - 3 * (sin(x) / x - cos(x)) / square;
  }

  Mesh mesh;
  double cutoff;
  double frozen_width;
  Site sides;
  double scale;
  double* table;
};

int64_t count_of(Site sides) {
  return int64_t{sides[0]} * sides[1] * sides[2];
}

Site sides_of(const gpe::Model& model) {
  const Mesh mesh(model);
  return {mesh.sides[0].points, mesh.sides[1].points, mesh.sides[2].points};
}

DeviceBuffer<double> interaction_table(const gpe::Model& model, Site sides, cudaStream_t stream) {
  const Mesh mesh(model);
  DeviceBuffer<double> table(count_of(sides));
  const double scale = 4 * pi / 3 * mesh.contact_scale / static_cast<double>(mesh.points());
  launch_each(table.size(),
              Interaction{mesh, model.cutoff, model.frozen_width, sides, scale, table.data()},
              stream);
  return table;
}

struct Multiply {
  __device__ void operator()(int64_t index) const {
    spectrum[index] = spectrum[index] * interaction[index];
  }

  Complex<double>* spectrum;
  const double* interaction;
};

// A row of 2 m reals is packed into m numbers, whose wave k holds the real waves k and k + m. With
// their interactions K0 and K1, and t = pi k / m, the product is
//   Z'(k) = [K0 + K1 - (K0 - K1) sin t] Z(k) + i (K0 - K1) cos t conj(Z(-k))
// which includes the 2 that the shorter transform lacks. A thread does both k and -k.
struct MultiplyPacked {
  __device__ void operator()(int64_t index) const {
    const auto [planes, rows, m] = sides;
    const auto [i, j, k] = Mesh::site_in(index, rows, m);
    const auto negative = [](int wave, int count) { return wave == 0 ? 0 : count - wave; };
    const int64_t opposite =
        (int64_t{negative(i, planes)} * rows + negative(j, rows)) * m + negative(k, m);
    if (opposite < index) return;

    const Complex<double> own = spectrum[index];
    const Complex<double> other = spectrum[opposite];
    const double* row = interaction + (int64_t{i} * (rows / 2 + 1) + min(j, rows - j)) * (m + 1);
    const double sum = row[k] + row[m - k];
    const double difference = row[k] - row[m - k];
    double sine = 0;
    double cosine = 0;
    sincospi(static_cast<double>(k) / m, &sine, &cosine);
    const auto product = [&](Complex<double> z, double factor, Complex<double> mirrored) {
      return z * factor + Complex<double>{mirrored.im, mirrored.re} * (difference * cosine);
    };
    spectrum[index] = product(own, sum - difference * sine, other);
    spectrum[opposite] = product(other, sum + difference * sine, own);
  }

  Complex<double>* spectrum;
  const double* interaction;
  Site sides;
};

}  // namespace

RealConvolution::RealConvolution(const gpe::Model& model, cudaStream_t stream)
    : sides_(sides_of(model)),
      interaction_(interaction_table(model, {sides_[0], sides_[1], sides_[2] / 2 + 1}, stream)),
      spectrum_(interaction_.size()),
      forward_(sides_, CUFFT_D2Z),
      backward_(sides_, CUFFT_Z2D) {}

void RealConvolution::apply(double* field, cudaStream_t stream) const {
  forward_.run(field, spectrum_.data(), CUFFT_FORWARD, stream);
  launch_each(spectrum_.size(), Multiply{spectrum_.data(), interaction_.data()}, stream);
  backward_.run(spectrum_.data(), field, CUFFT_INVERSE, stream);
}

PackedConvolution::PackedConvolution(const gpe::Model& model, cudaStream_t stream)
    : packed_sides_{sides_of(model)[0], sides_of(model)[1], sides_of(model)[2] / 2},
      interaction_(interaction_table(
          model, {packed_sides_[0] / 2 + 1, packed_sides_[1] / 2 + 1, packed_sides_[2] + 1},
          stream)),
      fft_(packed_sides_, CUFFT_Z2Z) {}

void PackedConvolution::apply(double* field, cudaStream_t stream) const {
  const auto [planes, rows, m] = packed_sides_;
  fft_.run(field, field, CUFFT_FORWARD, stream);
  launch_each(
      count_of({planes / 2 + 1, rows, m}),
      MultiplyPacked{reinterpret_cast<Complex<double>*>(field), interaction_.data(), packed_sides_},
      stream);
  fft_.run(field, field, CUFFT_INVERSE, stream);
}

}  // namespace reprise::gpu::gpe_kernels
