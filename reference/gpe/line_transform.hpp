// The Fourier transform of several complex lines at once: one in each lane of a vector.
#pragma once

#include <unsupported/Eigen/FFT>

#include <complex>
#include <numbers>
#include <span>
#include <vector>

#include "reference/support/pack.hpp"

namespace reprise::gpe {

// What Eigen's FFT and std::complex need of a real number.
struct Lanes {
  static constexpr int count = lanes<double>;

  Lanes() = default;
  Lanes(Pack<double> values) : pack(values) {}
  Lanes(double value) : pack(broadcast(value)) {}

  friend Lanes operator+(Lanes a, Lanes b) { return a.pack + b.pack; }
  friend Lanes operator-(Lanes a, Lanes b) { return a.pack - b.pack; }
  friend Lanes operator*(Lanes a, Lanes b) { return a.pack * b.pack; }
  Lanes operator-() const { return -pack; }
  Lanes& operator+=(Lanes other) { return *this = *this + other; }
  Lanes& operator-=(Lanes other) { return *this = *this - other; }
  Lanes& operator*=(Lanes other) { return *this = *this * other; }

  Pack<double> pack;
};

using ComplexLanes = std::complex<Lanes>;

// X[k] = sum of x[j] exp(-2 pi i j k / n)
class LineTransform {
 public:
  explicit LineTransform(int length)
      : length_(length), in_(padded_length(length)), out_(in_.size()) {
    if (std::ssize(in_) > length) prepare_chirp();
  }

  // Fill this before each run.
  std::span<ComplexLanes> input() { return std::span(in_).first(length_); }

  std::span<const ComplexLanes> run() {
    chirp_.empty() ? transform() : transform_by_chirp();
    return std::span(out_).first(length_);
  }

 private:
  // What is left of n without its prime factors up to `largest`.
  static int rough_part(int n, int largest) {
    for (int factor = 2; factor <= largest; ++factor) {
      while (n % factor == 0) n /= factor;
    }
    return n;
  }

  // Eigen has butterflies for 2, 3 and 5. Any other prime factor p costs it p products a point.
  static int padded_length(int length) {
    constexpr int largest_cheap_factor = 31;
    if (rough_part(length, largest_cheap_factor) == 1) return length;
    int padded = 2 * length - 1;
    while (rough_part(padded, 5) > 1) ++padded;
    return padded;
  }

  static ComplexLanes in_each_lane(std::complex<double> value) {
    return {value.real(), value.imag()};
  }

  void transform() { fft_.fwd(out_.data(), in_.data(), std::ssize(in_)); }

  void prepare_chirp() {
    const std::int64_t padded = std::ssize(in_);
    for (std::int64_t j = 0; j < length_; ++j) {
      const auto half_turns = static_cast<double>(j * j % (2 * length_));
      chirp_.push_back(std::polar(1.0, -std::numbers::pi * half_turns / length_));
      in_[j] = in_[(padded - j) % padded] = in_each_lane(std::conj(chirp_[j]));
    }
    transform();
    for (const ComplexLanes& wave : out_) {
      filter_.push_back(std::complex(wave.real().pack[0], wave.imag().pack[0]) /
                        static_cast<double>(padded));
    }
  }

  // Bluestein's method. With c[j] = exp(-pi i j^2 / n), X = c ((c x) convolved with conj(c)).
  void transform_by_chirp() {
    for (int j = 0; j < length_; ++j) in_[j] *= in_each_lane(chirp_[j]);
    std::fill(in_.begin() + length_, in_.end(), ComplexLanes());
    transform();
    for (std::size_t k = 0; k < in_.size(); ++k)
      in_[k] = std::conj(out_[k] * in_each_lane(filter_[k]));
    transform();
    for (int k = 0; k < length_; ++k) out_[k] = std::conj(out_[k]) * in_each_lane(chirp_[k]);
  }

  int length_;
  Eigen::FFT<Lanes> fft_;
  std::vector<ComplexLanes> in_;
  std::vector<ComplexLanes> out_;
  std::vector<std::complex<double>> chirp_;
  std::vector<std::complex<double>> filter_;  // The spectrum of conj(c), over the padded length.
};

}  // namespace reprise::gpe
