#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numbers>

#include "harness/core/arrays/npy_header.hpp"
#include "harness/workloads/spin/setup.hpp"

namespace reprise::harness::spin_adapter {

using spin::Complex;
using std::int64_t;

std::array<double, 3> projections_of(std::span<const Complex> state) {
  const bool is_half = state.size() == 2;
  const Complex raised =
      is_half ? conj(state[0]) * state[1]
              : std::numbers::sqrt2 * (conj(state[0]) * state[1] + conj(state[1]) * state[2]);
  return {raised.real(), raised.imag(),
          (norm(state.front()) - norm(state.back())) / (is_half ? 2 : 1)};
}

std::map<std::string, std::string> files_of(const Setup& setup, const Arrays& outputs) {
  const spin::Model& model = setup.model;
  const auto at = [&](const char* name, int64_t row) {
    return projections_of(
        outputs.at(name).values<Complex>().subspan(row * model.levels, model.levels));
  };
  std::map<std::string, std::string> files;
  if (!setup.sweep.empty()) {
    std::string& table = files["sweep.csv"] = setup.sweep.csv_header() + "jx,jy,jz\n";
    for (int64_t member = 0; member < setup.sweep.members(); ++member)
      table += fmt::format("{}{}\n", setup.sweep.csv_cells(member),
                           fmt::join(at("final_state", member), ","));
  }
  if (!outputs.contains("states")) return files;

  const Array times({DType::f64, {model.intervals + 1}});
  for (int64_t k = 0; k <= model.intervals; ++k)
    times.values<double>()[k] =
        model.start_time + static_cast<double>(k * model.interval_steps) * model.step;
  const Array projections({DType::f64, setup.sweep.shape({model.intervals + 1, 3})});
  for (int64_t row = 0; row < projections.spec().count() / 3; ++row)
    std::ranges::copy(at("states", row), &projections.values<double>()[3 * row]);
  files["times.npy"] = npy_of(times);
  files["projections.npy"] = npy_of(projections);
  return files;
}

}  // namespace reprise::harness::spin_adapter
