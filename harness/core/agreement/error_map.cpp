#include "harness/core/agreement/error_map.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <mutex>

#include "harness/core/agreement/pieces.hpp"
#include "harness/core/arrays/picture.hpp"

namespace reprise::harness {
namespace {

constexpr std::int64_t most_slices = 4096;
// Each cell shows its worst element, so that a single one is not lost.
constexpr std::int64_t most_cells = 256;

std::pair<double, std::int64_t> largest_beyond(const Variable& got, const Variable& expected,
                                               const Limit& limit) {
  std::pair<double, std::int64_t> largest{0, 0};
  std::mutex mutex;
  for_pieces(&got, expected, Order::any, [&](const Piece& piece) {
    std::pair<double, std::int64_t> own{0, 0};
    for (std::int64_t i = 0; i < std::ssize(piece.errors); ++i) {
      const double error = std::abs(piece.errors[i]);
      if (error > own.first && error < INFINITY && error > limit(piece.first + i, piece.values[i]))
        own = {error, piece.first + i};
    }
    const std::scoped_lock lock(mutex);
    largest = std::max(largest, own);
  });
  return largest;
}

void advance(Shape& index, const Shape& shape) {
  for (std::size_t axis = shape.size(); axis-- > 0; index[axis] = 0) {
    if (++index[axis] < shape[axis]) return;
  }
}

// The two longest, in order.
std::vector<std::size_t> longest_axes(const Shape& shape) {
  std::vector<std::size_t> axes;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    if (shape[axis] > 1) axes.push_back(axis);
  }
  std::ranges::stable_sort(axes, std::greater(), [&](std::size_t axis) { return shape[axis]; });
  axes.resize(axes.size() < 2 ? 0 : 2);
  std::ranges::sort(axes);
  return axes;
}

}  // namespace

ErrorMap::ErrorMap(const Variable& got, const Variable& expected, const Limit& limit)
    : shape(expected.stored_shape()),
      ranges(shape.size(), {INT64_MAX, 0}),
      pictured_axes_(longest_axes(shape)),
      is_column_major_(expected.is_column_major) {
  std::tie(largest_error, worst) = largest_beyond(got, expected, limit);
  for (std::size_t i = 0; i < pictured_axes_.size(); ++i)
    cells_[i] = std::min(most_cells, shape[pictured_axes_[i]]);
  cell_errors_.resize(cells_[0] * cells_[1]);
  const std::size_t time =
      !shape.empty() && shape.back() > 8 * shape.front() ? shape.size() - 1 : 0;
  const std::int64_t per_slice = shape.empty() ? 1 : shape[time] / most_slices + 1;
  along_longest_end.resize(shape.empty() ? 1 : (shape[time] + per_slice - 1) / per_slice);

  Shape index(shape.size());
  for_pieces(&got, expected, Order::ascending, [&](const Piece& piece) {
    for (std::int64_t i = 0; i < std::ssize(piece.errors); ++i) {
      const double error = std::abs(piece.errors[i]);
      Slice& slice = along_longest_end[shape.empty() ? 0 : index[time] / per_slice];
      slice = {std::max(slice.error, error), std::max(slice.size, std::abs(piece.values[i]))};
      if (error > unexplained * largest_error && error > limit(piece.first + i, piece.values[i]))
        note_wrong(piece.first + i, index, piece.values[i], piece.errors[i]);
      advance(index, shape);
    }
  });
}

void ErrorMap::note_wrong(std::int64_t position, const Shape& index, double value, double error) {
  if (wrong++ == 0) first_wrong = position;
  last_wrong = position;
  not_finite += std::isfinite(error) ? 0 : 1;
  zeroed += value != 0 && error == -std::abs(value) ? 1 : 0;
  largest_wrong_value = std::max(largest_wrong_value, std::abs(value));
  std::int64_t inside = INT64_MAX;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    ranges[axis] = {std::min(ranges[axis].first, index[axis]),
                    std::max(ranges[axis].second, index[axis])};
    if (shape[axis] > 2) inside = std::min({inside, index[axis] + 1, shape[axis] - index[axis]});
  }
  depth = std::max(depth, inside);
  if (pictured_axes_.empty()) return;
  const auto cell = [&](std::size_t i) {
    return index[pictured_axes_[i]] * cells_[i] / shape[pictured_axes_[i]];
  };
  double& seen = cell_errors_[cell(0) * cells_[1] + cell(1)];
  seen = std::max(seen, std::abs(error));
}

// Grey is right, yellow to red is ever more wrong, and blue is a NaN or an infinity out of place.
std::string ErrorMap::picture() const {
  if (pictured_axes_.empty()) return "";
  const std::int64_t rows = cells_[is_column_major_ ? 1 : 0];
  const std::int64_t columns = cells_[is_column_major_ ? 0 : 1];
  return paint_png(
      rows, columns,
      std::clamp(1.0, 0.125 * static_cast<double>(columns) / static_cast<double>(rows),
                 8.0 * static_cast<double>(columns) / static_cast<double>(rows)),
      [&](std::int64_t row, std::int64_t column) -> Rgb {
        const double error =
            cell_errors_[is_column_major_ ? column * rows + row : row * columns + column];
        if (error == 0) return {230, 230, 230};
        if (std::isinf(error)) return {30, 60, 220};
        const double paleness = std::log(error / largest_error) / std::log(unexplained);
        return {static_cast<std::uint8_t>(190 + 65 * paleness),
                static_cast<std::uint8_t>(210 * paleness), 0};
      });
}

std::string error_picture_name(std::string variable) {
  std::ranges::replace_if(
      variable, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; },
      '-');
  return "errors-" + variable.substr(0, 200) + ".png";
}

}  // namespace reprise::harness
