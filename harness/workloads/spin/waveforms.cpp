#include <fmt/format.h>

#include <cmath>

#include "formats/table.hpp"
#include "harness/core/support/text.hpp"
#include "harness/workloads/spin/setup.hpp"
#include "reference/spin/waveform.hpp"

namespace reprise::harness::spin_adapter {
namespace {

TableColumn time_column(const Params& params) {
  return {.name = "time",
          .synonyms = "t times timestamp",
          .quantity = PhysicalQuantity::time,
          .unit = "s",
          .is_optional = params.has(params.sample_step),
          .excluded = "index sample samples i q",
          .otherwise = "set sample_step"};
}

// A formula gives its other names their units.
TableColumn value_column(std::string name, std::string synonyms, bool is_coefficient) {
  return {std::move(name), std::move(synonyms),
          is_coefficient ? PhysicalQuantity::angular_frequency : PhysicalQuantity::none, "rad/s"};
}

// From the table's first column, or from sample_step.
std::vector<double> sample_times(const InputTable& table, const std::string& path,
                                 const Params& params) {
  const auto refuse = [&](const std::string& cause) {
    throw InputError(fmt::format("the waveform '{}' {}", path, cause));
  };
  const bool is_regular = params.has(params.sample_step);
  if (table.rows() < 2) refuse("needs at least two rows");
  bool counts_samples =
      table.has(0) && table.stated_unit(0).empty() && (table[0][0] == 0 || table[0][0] == 1);
  for (std::int64_t i = 1; i < table.rows(); ++i)
    counts_samples &= table[i][0] == table[i - 1][0] + 1;
  if (is_regular && table.has(0) && !counts_samples) refuse("has times, so leave out sample_step");
  if (!is_regular && counts_samples && params.duration < 0.1)
    refuse(
        "has times that seem to count its samples; set sample_step, or write time (s) in its "
        "header");

  std::vector<double> times(table.rows());
  for (std::int64_t i = 0; i < table.rows(); ++i) {
    times[i] =
        is_regular ? params.start_time + static_cast<double>(i) * params.sample_step : table[i][0];
    table.require(i == 0 || times[i] > times[i - 1], i, "the time does not rise");
  }
  const double start = params.start_time;
  if (times.back() <= start || times.front() >= start + params.duration) {
    refuse(fmt::format(
        "runs from {:g} to {:g} s, which is outside the run; see start_time and duration",
        times.front(), times.back()));
  }
  if (!params.given(params.duration) && times.back() > start + params.duration)
    refuse(fmt::format("runs to {:g} s, past the usual duration; set duration", times.back()));
  return times;
}

std::vector<spin::Piece> pieces_in(const InputTable& table, std::size_t column,
                                   const std::vector<double>& times, const Params& params) {
  std::vector<double> values(table.rows());
  for (std::int64_t i = 0; i < table.rows(); ++i) values[i] = table[i][column];
  return pieces_of(times, values, params.interpolation, params.holds_ends);
}

}  // namespace

std::vector<spin::Piece> read_waveform(const std::string& path, bool is_coefficient,
                                       const Params& params) {
  const InputTable table(
      path,
      {time_column(params),
       value_column(
           "value",
           "values field amplitude signal pulse waveform omega rabi wx wy wz b bx by bz voltage "
           "current",
           is_coefficient)});
  return pieces_in(table, 1, sample_times(table, path, params), params);
}

Waveforms read_channels(const std::map<std::string, Channel>& wanted, const Params& params) {
  const std::string& path = params.channels;
  if (same_name(Path(path).extension().string(), ".npy"))
    throw InputError("channels must be a text file, as an array has no names for its columns");
  std::vector<TableColumn> columns{time_column(params)};
  for (const auto& [name, channel] : wanted) {
    std::string letters = name;
    std::erase(letters, '_');  // A heading's words are matched without what divides them.
    columns.push_back(value_column(name, letters, channel == Channel::coefficient));
    columns.back().is_optional = true;
  }
  for (TableColumn& column : columns) column.needs_name = true;
  const InputTable table(path, columns);
  const std::vector<double> times = sample_times(table, path, params);
  Waveforms found;
  for (std::size_t column = 1; const auto& [name, channel] : wanted) {
    if (table.has(column)) {
      const std::string fault = "a value is missing, in the column " + name;
      for (std::int64_t i = 0; i < table.rows(); ++i)
        table.require(!std::isnan(table[i][column]), i, fault);
      found[name] = pieces_in(table, column, times, params);
    } else if (channel == Channel::name) {
      throw InputError(fmt::format("'{:.64}' has no value, and is no column of '{}'", name, path));
    }
    ++column;
  }
  if (found.empty()) {
    throw InputError(
        fmt::format("no column of '{}' is used; name one after a coefficient that is not set, such "
                    "as wx, or after a name in a formula",
                    path));
  }
  return found;
}

}  // namespace reprise::harness::spin_adapter
