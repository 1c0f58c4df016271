#include <fmt/format.h>

#include <ranges>

#include "harness/workloads/trg/plots.hpp"
#include "harness/workloads/trg/setup.hpp"

namespace reprise::harness::trg_adapter {
namespace {

// What is not known is left empty.
std::string errors_table(const Setup& setup) {
  const auto& errors = setup.errors;
  std::set<std::string> names;
  for (const auto& of_point : errors)
    std::ranges::copy(std::views::keys(of_point), std::inserter(names, names.end()));
  std::string table = "temperature,field";
  for (const std::string& name : names) table += "," + name;
  for (std::size_t point = 0; point < errors.size(); ++point) {
    table +=
        fmt::format("\n{},{}", setup.scan.runs[point].temperature, setup.scan.runs[point].field);
    for (const std::string& name : names)
      table += errors[point].contains(name) ? fmt::format(",{:.3g}", errors[point].at(name)) : ",";
  }
  return table + "\n";
}

}  // namespace

Problem::Files scan_files(const Setup& setup, const Arrays& outputs) {
  const std::vector<trg::Observables> found = trg::observe(findings_in(outputs), setup.scan);
  std::string table = "temperature,field";
  for (const auto& [name, value] : found.front().named()) table += "," + name;
  for (std::size_t point = 0; point < found.size(); ++point) {
    const trg::Model& model = setup.scan.runs[point];
    table += fmt::format("\n{},{}", model.temperature, model.field);
    for (const auto& [name, value] : found[point].named()) table += fmt::format(",{}", value);
  }
  Problem::Files files{{"scan.csv", table + "\n"}};
  if (!setup.errors.empty()) files["errors.csv"] = errors_table(setup);
  if (found.size() > 1) files["scan.svg"] = scan_plots(setup, found);
  return files;
}

extern "C" void reprise_define(Workload& workload) {
  workload.summary =
      "Higher-order tensor renormalization of Ising, Potts and generalized XY models";
  workload.paper =
      "Jha and Samlodia, \"GPU-acceleration of tensor renormalization with PyTorch using "
      "CUDA\", Comput. Phys. Commun. 294, 108941, 2024";
  workload.cases<Params, Setup>();
  workload.inputs = {bond_weights, site_weights, log_scales, temperatures, own_tensors};
  workload.outputs = {
      {"scan.csv, scan.svg", "The observables at each point, as a table and a plot"},
      {"errors.csv", "Their errors, from runs at another bond and step"},
      free_energy,
      orders,
      ratios,
      norms,
      discarded,
      last_tensors,
      torus,
      {"previous, isometry, spectrum", "The tensors before the last move, U, and U's weights"}};
  workload.observables = {
      {"free_energy", "For one site. Like the others, it is the first point's"},
      {"magnetization", "At zero field, the value that the symmetry fixes"},
      {"nematic_order", "For gxy, the mean of cos 2t"},
      {"energy, specific_heat, susceptibility", "With `derivatives`"},
      {"ratio_horizontal, ratio_vertical", "X, which counts the ordered states"},
      {"truncation_error", "For a built-in model, a generous estimate of the free energy's"},
      {"free_energy_error", "Above the exact value, where there is one"}};
  workload.also_shown = {"magnetization", "nematic_order", "energy", "specific_heat",
                         "susceptibility"};
  workload.implementations = {
      serial("reference", "Eigen's products a slice at a time, and LAPACK's leading eigenvectors"),
      serial("blas", "The same with OpenBLAS's products"),
      serial(blocks, "That on the Z_q blocks alone, at zero field"),
      on_gpu("tuned", "Slices in D^4 memory, and subspace iteration"),
      on_gpu(symmetric, "The same on the Z_q blocks alone, at zero field"),
      paper_design("paper", "Whole contractions in D^5 memory, and a full SVD"),
      peer("eigh", Processor::gpu,
           "Whole contractions by cuBLAS, and cuSOLVER's full eigendecomposition")
          .witness(2)};
  for (const char* name : {"reference", "blas", blocks})
    workload.bind(name, [name](const Setup& setup, Plan& plan) { plan_serial(name, setup, plan); });
  workload.porting = {
      .outputs = {{free_energy.name, "(runs): -temperature (ln Z/V + log_scale)"}, magnetization},
      .sizes = {"iterations", "bond"}};
  workload.capacity_parameter = "bond";
}

}  // namespace reprise::harness::trg_adapter
