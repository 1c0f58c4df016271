#include "harness/core/agreement/scales.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cfloat>
#include <cmath>
#include <map>
#include <mutex>
#include <utility>

#include "harness/core/agreement/pieces.hpp"

namespace reprise::harness {
namespace {

constexpr std::int64_t most_parts = 12;
constexpr std::int64_t most_parts_with_a_jump = 64;
constexpr std::int64_t least_in_a_part = 4;
// Peaks that stand so far above all the rest are isolated.
constexpr double isolation = 1e3;
// An isolated peak from here on is more likely a marker, or another quantity, than a result.
constexpr double huge = 1e8;
// So is one of a single round value, and surely if that is repeated.
constexpr double least_marker = 9e4;
constexpr double least_repeated_marker = 800;
// A part that is so much smaller than the whole is surely another quantity.
constexpr double another_quantity = 1e6;
// Within so many roundings of a peak, values may be noise; within the second, they would hardly be
// checked.
constexpr double noise_roundings = 100;
constexpr double hidden_roundings = 2000;

constexpr std::uint64_t not_finite = 0x7ff;

std::uint64_t exponent_of(double value) {
  return std::bit_cast<std::uint64_t>(value) >> 52 & not_finite;
}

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
    Octave& octave = octaves_[exponent_of(value)];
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
  std::vector<Octave> octaves_{not_finite + 1};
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
    const bool is_repeated = is_marker && peak.count > 2;
    const bool tops_noise =
        peak.size() < least_marker &&
        octaves[below].size() <
            (is_repeated ? noise_ceiling(roundoff) : noise_roundings * roundoff * peak.size());
    if (peak.size() < huge && (!is_round || tops_noise)) break;
    if (is_repeated && peak.size() >= least_repeated_marker && peak.size() == scale.doubtful)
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

// The geometric mean of the magnitudes, which a single peak hardly moves.
class MeanSize {
 public:
  void add(double value) {
    const std::uint64_t exponent = exponent_of(value);
    const bool counts = exponent != 0 && exponent != not_finite;
    exponents_ += counts ? exponent : 0;
    count_ += counts ? 1 : 0;
  }

  double size() const {
    return count_ == 0 ? 0
                       : std::exp2(static_cast<double>(exponents_) / static_cast<double>(count_) -
                                   (DBL_MAX_EXP - 1));
  }

 private:
  std::uint64_t exponents_ = 0;
  std::uint64_t count_ = 0;
};

// Between neighbours, of which one is near the top. A smooth field falls far only in its tails.
double largest_jump(const std::vector<MeanSize>& slices) {
  const double top = std::ranges::max(slices, {}, &MeanSize::size).size();
  double jump = 0;
  for (std::size_t i = 1; i < slices.size(); ++i) {
    const auto [least, most] = std::minmax({slices[i - 1].size(), slices[i].size()});
    if (least > 0 && 100 * most > top) jump = std::max(jump, most / least);
  }
  return jump;
}

// The one along which the size jumps or else, if it is short, the last or the first.
Axis axis_of_quantities(const Variable& expected) {
  const std::int64_t count = expected.spec.count();
  std::vector<Axis> axes;
  Axis usual;
  for (std::int64_t stride = count; const std::int64_t side : expected.stored_shape()) {
    if (count == 0 || side == 1) continue;
    stride /= side;
    if (side > most_parts_with_a_jump || count < least_in_a_part * side) continue;
    axes.push_back({side, stride});
    if (side <= most_parts && (stride == 1 || stride * side == count)) usual = axes.back();
  }
  if (axes.empty() || (axes.size() == 1 && usual.length > 1)) return usual;

  std::vector<std::vector<MeanSize>> sizes;
  sizes.reserve(axes.size());
  for (const Axis& axis : axes) sizes.emplace_back(axis.length);
  for_pieces(nullptr, expected, Order::ascending, [&](const Piece& piece) {
    for (std::size_t which = 0; which < axes.size(); ++which) {
      axes[which].for_runs(
          piece.first, std::ssize(piece.values),
          [&](std::int64_t part, std::int64_t i, std::int64_t end, std::int64_t step) {
            MeanSize mean = sizes[which][part];
            for (; i < end; i += step) mean.add(piece.values[i]);
            sizes[which][part] = mean;
          });
    }
  });
  const auto steepest = std::ranges::max_element(sizes, {}, largest_jump);
  return largest_jump(*steepest) >= isolation ? axes[steepest - sizes.begin()] : usual;
}

}  // namespace

Scales::Scales(const Variable& expected, double roundoff)
    : axis_(axis_of_quantities(expected)), parts_(axis_.length) {
  std::vector<Census> censuses(parts_.size());
  std::mutex mutex;
  for_pieces(nullptr, expected, Order::any, [&](const Piece& piece) {
    std::map<std::int64_t, Census> own;
    axis_.for_runs(piece.first, std::ssize(piece.values),
                   [&](std::int64_t part, std::int64_t i, std::int64_t end, std::int64_t step) {
                     for (Census& census = own[part]; i < end; i += step)
                       census.add(piece.values[i]);
                   });
    const std::scoped_lock lock(mutex);
    for (const auto& [part, census] : own) censuses[part].add(census);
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
