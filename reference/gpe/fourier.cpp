#include "reference/gpe/fourier.hpp"

#include <algorithm>
#include <map>

#include "reference/gpe/line_transform.hpp"

namespace reprise::gpe {
namespace {

using std::int64_t;
using Complex = Fourier::Complex;

constexpr int width = Lanes::count;

// The backward transform is the forward one between two conjugations.
enum Direction { forward = 1, backward = -1 };

// Calls body with `used` or `width`, whichever is less. A constant lets its loops unroll.
void with_lanes(int64_t used, const auto& body) {
  used >= width ? body(std::integral_constant<int, width>()) : body(static_cast<int>(used));
}

// Lanes from `used` on are 0.
Lanes gather(const double* first, int64_t stride, auto used) {
  Pack<double> pack{};
  for (int lane = 0; lane < used; ++lane) pack[lane] = first[lane * stride];
  return pack;
}

void scatter(Lanes values, double* first, int64_t stride, auto used) {
  for (int lane = 0; lane < used; ++lane) first[lane * stride] = values.pack[lane];
}

ComplexLanes gather(const Complex* first, int64_t stride, auto used) {
  const auto* parts = reinterpret_cast<const double*>(first);
  return {gather(parts, 2 * stride, used), gather(parts + 1, 2 * stride, used)};
}

void scatter(const ComplexLanes& values, Complex* first, int64_t stride, auto used) {
  const Pack<double> real = values.real().pack;
  const Pack<double> imag = values.imag().pack;
  for (int lane = 0; lane < used; ++lane) first[lane * stride] = {real[lane], imag[lane]};
}

ComplexLanes times_i(const ComplexLanes& z) {
  return {-z.imag(), z.real()};
}

class EigenFourier : public Fourier {
 public:
  explicit EigenFourier(const Slabs& slabs) : slabs_(slabs) {}

  void forward_slabs(double* values, Complex* waves, int count) override {
    forward_rows(values, waves, int64_t{count} * slabs_.rows);
    for (int slab = 0; slab < count; ++slab)
      columns<forward>(waves + slab * slabs_.waves(), slabs_.rows, slabs_.row_waves());
  }
  void backward_slabs(Complex* waves, double* values, int count) override {
    for (int slab = 0; slab < count; ++slab)
      columns<backward>(waves + slab * slabs_.waves(), slabs_.rows, slabs_.row_waves());
    backward_rows(waves, values, int64_t{count} * slabs_.rows);
  }
  void forward_bundle(Complex* lines) override {
    columns<forward>(lines, slabs_.count, Slabs::bundle_width);
  }
  void backward_bundle(Complex* lines) override {
    columns<backward>(lines, slabs_.count, Slabs::bundle_width);
  }

 private:
  LineTransform& transform_of(int length) {
    return transforms_.try_emplace(length, length).first->second;
  }

  // Of a matrix of `length` rows and `count` columns.
  template <Direction Way>
  void columns(Complex* matrix, int length, int64_t count) {
    if (length == 1) return;
    LineTransform& transform = transform_of(length);
    const auto turned = [](const ComplexLanes& z) { return Way == forward ? z : std::conj(z); };
    for (int64_t column = 0; column < count; column += width) {
      with_lanes(count - column, [&](auto used) {
        for (int64_t at = column; ComplexLanes & z : transform.input()) {
          z = turned(gather(matrix + at, 1, used));
          at += count;
        }
        for (int64_t at = column; const ComplexLanes& z : transform.run()) {
          scatter(turned(z), matrix + at, 1, used);
          at += count;
        }
      });
    }
  }

  // Two real rows a and b are one line z = a + i b. Then 2 A[k] = Z[k] + conj(Z[-k]), and
  // 2 i B[k] = Z[k] - conj(Z[-k]).
  void forward_rows(const double* values, Complex* waves, int64_t rows) {
    const int64_t n = slabs_.row_points;
    const int64_t half = slabs_.row_waves();
    LineTransform& transform = transform_of(slabs_.row_points);
    for (int64_t row = 0; row < rows; row += 2 * width) {
      with_lanes((rows - row) / 2, [&](auto used) {
        for (const double* a = values + row * n; ComplexLanes & z : transform.input()) {
          z = {gather(a, 2 * n, used), gather(a + n, 2 * n, used)};
          ++a;
        }
        const std::span z = transform.run();
        for (int64_t k = 0; k < half; ++k) {
          const ComplexLanes mirrored = std::conj(z[k == 0 ? 0 : n - k]);
          Complex* a = waves + row * half + k;
          scatter((z[k] + mirrored) * Lanes(0.5), a, 2 * half, used);
          scatter(times_i(mirrored - z[k]) * Lanes(0.5), a + half, 2 * half, used);
        }
      });
    }
  }

  // Z[k] = A[k] + i B[k], and conj(Z[-k]) = A[k] - i B[k]. The transform of conj(Z) is a - i b.
  void backward_rows(const Complex* waves, double* values, int64_t rows) {
    const int64_t n = slabs_.row_points;
    const int64_t half = slabs_.row_waves();
    LineTransform& transform = transform_of(slabs_.row_points);
    for (int64_t row = 0; row < rows; row += 2 * width) {
      with_lanes((rows - row) / 2, [&](auto used) {
        const std::span conjugates = transform.input();
        for (int64_t k = 0; k < half; ++k) {
          const Complex* first = waves + row * half + k;
          const ComplexLanes a = gather(first, 2 * half, used);
          const ComplexLanes ib = times_i(gather(first + half, 2 * half, used));
          conjugates[k == 0 ? 0 : n - k] = a - ib;
          conjugates[k] = std::conj(a + ib);
        }
        for (double* a = values + row * n; const ComplexLanes& z : transform.run()) {
          scatter(z.real(), a, 2 * n, used);
          scatter(-z.imag(), a + n, 2 * n, used);
          ++a;
        }
      });
    }
  }

  Slabs slabs_;
  std::map<int, LineTransform> transforms_;  // By length.
};

}  // namespace

std::unique_ptr<Fourier> eigen_fourier(const Slabs& slabs) {
  return std::make_unique<EigenFourier>(slabs);
}

}  // namespace reprise::gpe
