// The transforms that the dipoles' field needs, so that another library's can take their place.
#pragma once

#include <complex>
#include <cstdlib>
#include <functional>
#include <memory>
#include <new>

#include "reference/gpe/model.hpp"

namespace reprise::gpe {

// A slab is one value of the first axis that has points. Each slab is transformed by itself, and
// then each bundle of lines across the slabs.
struct Slabs {
  static constexpr int bundle_width = 8;

  explicit Slabs(const Model& model)
      : count(model.free_axes()[0].points),
        rows(model.is_planar() ? 1 : model.axes[1].points),
        row_points(model.axes[2].points) {}

  // A real row has half a spectrum.
  int row_waves() const { return row_points / 2 + 1; }
  // Of one slab.
  std::int64_t points() const { return std::int64_t{rows} * row_points; }
  std::int64_t waves() const { return std::int64_t{rows} * row_waves(); }
  std::int64_t bundles() const { return (waves() + bundle_width - 1) / bundle_width; }
  std::int64_t bundle_size() const { return std::int64_t{count} * bundle_width; }

  int count;
  int rows;
  int row_points;
};

struct Free {
  void operator()(void* memory) const { std::free(memory); }
};
template <class T>
using Aligned = std::unique_ptr<T[], Free>;

// It starts on a cache line, and is not filled.
template <class T>
Aligned<T> allocate_aligned(std::size_t count) {
  constexpr std::size_t line = 64;
  void* memory = std::aligned_alloc(line, (count * sizeof(T) + line - 1) / line * line);
  if (memory == nullptr) throw std::bad_alloc();
  return Aligned<T>(static_cast<T*>(memory));
}

// For one thread. No transform is scaled.
class Fourier {
 public:
  using Complex = std::complex<double>;

  Fourier() = default;
  Fourier(const Fourier&) = delete;
  Fourier& operator=(const Fourier&) = delete;
  virtual ~Fourier() = default;

  // Of `count` slabs in a row, which have an even number of rows in all. Both may spoil their
  // input.
  virtual void forward_slabs(double* values, Complex* waves, int count) = 0;
  virtual void backward_slabs(Complex* waves, double* values, int count) = 0;
  // In place, on [slab, line].
  virtual void forward_bundle(Complex* lines) = 0;
  virtual void backward_bundle(Complex* lines) = 0;
};

// Several threads may call it at once.
using FourierMaker = std::function<std::unique_ptr<Fourier>(const Slabs&)>;

// Eigen's FFT, with a line in each lane of a vector.
std::unique_ptr<Fourier> eigen_fourier(const Slabs& slabs);

}  // namespace reprise::gpe
