#include <fmt/format.h>

#include <cmath>

#include "harness/arrays/array_file.hpp"
#include "harness/arrays/text_table.hpp"
#include "harness/workloads/spin/setup.hpp"
#include "reference/spin/waveform.hpp"

namespace reprise::harness::precessing {
namespace {

constexpr std::int64_t max_samples = 1 << 25;

// Time in the first column, or a single column of values.
Array read_columns(const Path& path) {
  if (!same_name(path.extension().string(), ".npy")) return read_text_pairs(path).values;
  const ArrayFile file(path);
  if (is_complex(file.spec().dtype) || file.spec().count() > 2 * max_samples)
    throw InputError(fmt::format("'{}' must be real, with at most 2^25 samples", path.string()));
  const Array array = file.read_as_floating_point().converted(DType::f64);
  const Shape& shape = array.spec().shape;
  return shape.size() == 1 ? array.reshaped({shape[0], 1}) : array;
}

}  // namespace

std::vector<spin::Piece> read_waveform(const std::string& path, const Parameters& parameters) {
  const auto refuse = [&](const std::string& cause) {
    throw InputError(fmt::format("the waveform '{}' {}", path, cause));
  };
  Array table = read_columns(path);
  if (table.spec().shape.size() != 2) refuse("must be a table, with rows of equal length");
  if (table.spec().shape[0] == 2 && table.spec().shape[1] > 2) table = reverse_axes(table);
  const std::int64_t rows = table.spec().shape[0];
  const std::int64_t columns = table.spec().shape[1];
  if (columns > 2 || columns == 0 || rows < 2 || rows > max_samples)
    refuse(fmt::format(
        "is {} by {}; it needs a column of times and one of values, with 2 to 2^25 rows", rows,
        columns));
  if (columns == 1 && !parameters.has("sample_step"))
    refuse("has no times; add a column, or set sample_step");
  if (columns == 2 && parameters.has("sample_step")) refuse("has times, so leave out sample_step");

  std::vector<double> times(rows);
  std::vector<double> values(rows);
  for (std::int64_t i = 0; i < rows; ++i) {
    times[i] = columns == 2 ? table.values<double>()[2 * i]
                            : parameters.real("start_time") +
                                  static_cast<double>(i) * parameters.real("sample_step");
    values[i] = table.values<double>()[(i + 1) * columns - 1];
    if (!std::isfinite(times[i] + values[i]))
      refuse(fmt::format("is not finite at sample {}", i + 1));
    if (i > 0 && times[i] <= times[i - 1])
      refuse(fmt::format("has a time that does not rise, at sample {}; times come first", i + 1));
  }
  const double start = parameters.real("start_time");
  if (times.back() <= start || times.front() >= start + parameters.real("duration")) {
    refuse(fmt::format(
        "runs from {:g} to {:g} s, which is outside the run; see start_time and duration",
        times.front(), times.back()));
  }
  if (!parameters.given("duration") && times.back() > start + parameters.real("duration"))
    refuse(fmt::format("runs to {:g} s, past the usual duration; set duration", times.back()));
  const auto interpolation = static_cast<spin::Interpolation>(index_of_name(
      "interpolation", parameters.text("interpolation"), {"linear", "hold", "cubic"}));
  return pieces_of(times, values, interpolation, parameters.text("outside") == "hold");
}

}  // namespace reprise::harness::precessing
