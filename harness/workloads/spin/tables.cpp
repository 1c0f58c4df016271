// What --save writes beside the outputs.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/core/arrays/npy_header.hpp"
#include "harness/workloads/spin/plots.hpp"
#include "reference/spin/projections.hpp"

namespace reprise::harness::spin_adapter {
namespace {

using std::int64_t;

constexpr const char* means_header = "jx,jx_error,jy,jy_error,jz,jz_error\n";

Problem::Files tables_of_states(const Setup& setup, const Arrays& outputs) {
  const spin::Model& model = setup.model;
  Problem::Files files;
  if (!setup.sweep.empty()) {
    const std::vector<double> last = projections_of(model, final_state(outputs));
    std::string& table = files["sweep.csv"] = setup.sweep.csv_header() + "jx,jy,jz\n";
    for (int64_t i = 0; i < setup.sweep.members(); ++i)
      table += fmt::format("{}{}\n", setup.sweep.csv_cells(i),
                           fmt::join(std::span(&last[3 * i], 3), ","));
  }
  if (states.is_in(outputs)) {
    files["projections.npy"] = npy_of(Array::of(setup.sweep.shape({model.intervals + 1, 3}),
                                                projections_of(model, states(outputs))));
  }
  return files;
}

std::string cells_of(const std::vector<Estimate>& means, int64_t row) {
  const Estimate* own = &means[3 * row];
  return fmt::format("{},{},{},{},{},{}\n", own[0].value, own[0].error, own[1].value, own[1].error,
                     own[2].value, own[2].error);
}

Problem::Files tables_of_means(const Setup& setup, const Arrays& outputs) {
  const Units all(setup.units());
  Problem::Files files;
  if (!setup.sweep.empty()) {
    const std::vector<Estimate> last = setup.means_of(final_moments(outputs), all);
    std::string& table = files["sweep.csv"] = setup.sweep.csv_header() + means_header;
    for (int64_t i = 0; i < setup.sweep.members(); ++i)
      table += setup.sweep.csv_cells(i) + cells_of(last, i);
  }
  if (!moments.is_in(outputs)) return files;

  const std::vector<Estimate> means = setup.means_of(moments(outputs), all);
  const std::vector<double> times = times_of(setup.model);
  std::string& table = files["projections.csv"] = setup.sweep.csv_header() + "time," + means_header;
  for (int64_t member = 0, row = 0; member < setup.sweep.members(); ++member) {
    const std::string swept = setup.sweep.csv_cells(member);
    for (const double time : times)
      table += fmt::format("{}{:.15g},{}", swept, time, cells_of(means, row++));
  }
  for (const auto& [name, part] : {std::pair("projections.npy", &Estimate::value),
                                   std::pair("projection_errors.npy", &Estimate::error)}) {
    const Array array({DType::f64, setup.sweep.shape({std::ssize(times), 3})});
    std::ranges::transform(means, array.values<double>().begin(), part);
    files[name] = npy_of(array);
  }
  return files;
}

}  // namespace

Problem::Files files_of(const Setup& setup, const Arrays& /*inputs*/, const Arrays& outputs) {
  const spin::Model& model = setup.model;
  Problem::Files files = (model.has_noise() ? tables_of_means : tables_of_states)(setup, outputs);
  if (setup.kept != "final")
    files["times.npy"] = npy_of(Array::of({model.intervals + 1}, times_of(model)));
  return with_plots(std::move(files), setup, outputs);
}

}  // namespace reprise::harness::spin_adapter
