#include <fmt/format.h>

#include "formats/table.hpp"
#include "harness/workloads/spin/setup.hpp"
#include "reference/spin/waveform.hpp"

namespace reprise::harness::spin_adapter {

std::vector<spin::Piece> read_waveform(const std::string& path, bool is_coefficient,
                                       const Params& params) {
  const auto refuse = [&](const std::string& cause) {
    throw InputError(fmt::format("the waveform '{}' {}", path, cause));
  };
  const bool is_regular = params.has(params.sample_step);
  const InputTable table(
      path,
      {{.name = "time",
        .synonyms = "t times timestamp",
        .quantity = PhysicalQuantity::time,
        .unit = "s",
        .is_optional = is_regular,
        .excluded = "index sample samples i q",
        .otherwise = "set sample_step"},
       // A formula gives its other names their units.
       {"value",
        "values field amplitude signal pulse waveform omega rabi wx wy wz b bx by bz voltage "
        "current",
        is_coefficient ? PhysicalQuantity::angular_frequency : PhysicalQuantity::none, "rad/s"}});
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
  std::vector<double> values(table.rows());
  for (std::int64_t i = 0; i < table.rows(); ++i) {
    times[i] =
        is_regular ? params.start_time + static_cast<double>(i) * params.sample_step : table[i][0];
    values[i] = table[i][1];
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
  return pieces_of(times, values, params.interpolation, params.holds_ends);
}

}  // namespace reprise::harness::spin_adapter
