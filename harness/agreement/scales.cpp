#include "harness/agreement/scales.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cfloat>
#include <cmath>
#include <mutex>
#include <utility>

#include "harness/agreement/pieces.hpp"

namespace reprise::harness {
namespace {

constexpr std::int64_t most_parts = 12;
constexpr std::int64_t least_in_a_part = 4;
// Peaks that stand so far above all the rest are isolated.
constexpr double isolation = 1e3;
// An isolated peak from here on is more likely a marker, or another quantity, than a result.
constexpr double huge = 1e8;
// A part that is so much smaller than the whole is surely another quantity.
constexpr double another_quantity = 1e6;
// Within so many roundings of a peak, values may be noise; within the second, they would hardly be
// checked.
constexpr double noise_roundings = 100;
constexpr double hidden_roundings = 2000;

// The values of one binary exponent.
struct Octave {
  std::int64_t count = 0;
  double least = INFINITY;
  double most = -INFINITY;

  double size() const { return std::max(-least, most); }
  bool is_one_value() const { return least == most; }
};

// Such as -9999, -32767, 1e20, 9.99e33, NetCDF's default and the largest number of a type.
bool is_usual_fill(double value) {
  const double size = std::abs(value);
  const auto is_near = [&](double known) { return std::abs(size / known - 1) < 1e-6; };
  const double mantissa = size / std::pow(10.0, std::floor(std::log10(size) + 1e-6));
  if (size >= 1e15) {
    return std::abs(mantissa - 1) < 1e-6 || mantissa > 9.98 ||
           std::ranges::any_of(std::array<double, 3>{9.969209968386869e36, FLT_MAX, DBL_MAX},
                               is_near);
  }
  return value <= -999 && ((mantissa > 9.989 && is_near(std::round(size * 100) / 100)) ||
                           is_near(32767) || is_near(32768));
}

class Census {
 public:
  void add(double value) {
    Octave& octave = octaves_[std::bit_cast<std::uint64_t>(value) >> 52 & 0x7ff];
    ++octave.count;
    octave.least = std::min(octave.least, value);
    octave.most = std::max(octave.most, value);
  }

  void add(const Census& other) {
    for (std::size_t i = 0; i < octaves_.size(); ++i) {
      const Octave& theirs = other.octaves_[i];
      octaves_[i] = {octaves_[i].count + theirs.count, std::min(octaves_[i].least, theirs.least),
                     std::max(octaves_[i].most, theirs.most)};
    }
  }

  // From the largest down, and without zeros.
  std::vector<Octave> real_octaves() const {
    std::vector<Octave> real;
    std::copy_if(octaves_.rbegin() + 1, octaves_.rend(), std::back_inserter(real),
                 [](const Octave& octave) {
                   return octave.count > 0 && octave.size() > 0 &&
                          !(octave.is_one_value() && is_usual_fill(octave.most));
                 });
    return real;
  }

  std::int64_t zeros() const { return octaves_.front().count; }

 private:
  std::vector<Octave> octaves_{0x800};
};

std::int64_t count_of(std::span<const Octave> octaves) {
  std::int64_t count = 0;
  for (const Octave& octave : octaves) count += octave.count;
  return count;
}

Scale scale_of(std::span<const Octave> octaves, double roundoff, bool is_complex) {
  if (octaves.empty()) return {};
  Scale scale{.doubtful = octaves.front().size()};
  for (std::size_t below = 1; below < octaves.size(); ++below) {
    const Octave& peak = octaves[below - 1];
    if (peak.size() < isolation * octaves[below].size()) continue;
    const bool is_marker = below == 1 && peak.is_one_value() && !is_complex;
    const bool is_round = is_marker && (peak.count > 1 || peak.most == std::trunc(peak.most));
    if (peak.size() < huge &&
        (!is_round || octaves[below].size() < noise_roundings * roundoff * peak.size()))
      break;
    if (is_marker && peak.count > 2 && peak.size() >= huge && peak.size() == scale.doubtful)
      scale.doubtful = octaves[below].size();
    octaves = octaves.subspan(std::exchange(below, 0));
  }
  scale.largest = octaves.front().size();
  std::int64_t left = count_of(octaves) / 2;
  scale.typical = std::ranges::find_if(octaves, [&](const Octave& octave) {
                    return (left -= octave.count) < 0;
                  })->size();
  return scale;
}

// The components of a vector share their errors, and some are all noise. Quantities of one sign do
// not.
Scale scale_of_part(const Census& part, const Scale& whole, double roundoff, bool is_complex) {
  const std::vector<Octave> octaves = part.real_octaves();
  Scale own = scale_of(octaves, roundoff, is_complex);
  const bool has_one_sign =
      !is_complex && !octaves.empty() && part.zeros() <= 1 &&
      (std::ranges::all_of(octaves, [](const Octave& octave) { return octave.least > 0; }) ||
       std::ranges::all_of(octaves, [](const Octave& octave) { return octave.most < 0; }));
  const bool is_hidden = own.largest < hidden_roundings * roundoff * whole.largest &&
                         own.largest > noise_ceiling(roundoff) && roundoff < 1e-6;
  if (own.largest > whole.largest) return own;
  if (!has_one_sign && !is_hidden) return whole;
  if (!has_one_sign || own.largest * another_quantity > whole.doubtful)
    own.doubtful = whole.doubtful;
  return own;
}

}  // namespace

Scales::Scales(const Variable& expected, double roundoff) {
  Shape shape = expected.stored_shape();
  std::erase(shape, 1);
  const std::int64_t count = expected.spec.count();
  const auto has_parts = [&](std::int64_t side) {
    return side > 0 && side <= most_parts && count >= least_in_a_part * side;
  };
  if (shape.size() > 1 && has_parts(shape.back())) {
    parts_.resize(shape.back());
  } else if (shape.size() > 1 && has_parts(shape.front())) {
    parts_.resize(shape.front());
    stride_ = count / shape.front();
  }

  std::vector<Census> censuses(parts_.size());
  std::mutex mutex;
  for_pieces(nullptr, expected, Order::any, [&](const Piece& piece) {
    for_runs(
        piece.first, std::ssize(piece.values),
        [&](std::size_t part, std::int64_t i, std::int64_t end, std::int64_t step) {
          Census census;
          for (; i < end; i += step) {
            if (expected.fills.empty() || std::ranges::count(expected.fills, piece.values[i]) == 0)
              census.add(piece.values[i]);
          }
          const std::scoped_lock lock(mutex);
          censuses[part].add(census);
        });
  });

  Census all;
  for (const Census& census : censuses) all.add(census);
  const bool complex = is_complex(expected.spec.dtype);
  const std::vector<Octave> octaves = all.real_octaves();
  real_values_ = count_of(octaves) + all.zeros();
  whole_ = scale_of(octaves, roundoff, complex);
  for (std::size_t part = 0; part < parts_.size(); ++part)
    parts_[part] =
        parts_.size() == 1 ? whole_ : scale_of_part(censuses[part], whole_, roundoff, complex);
}

double noise_ceiling(double roundoff) {
  return roundoff > 1e-6 ? 0 : std::max(1e-12, noise_roundings * roundoff);
}

}  // namespace reprise::harness
