#include <fmt/format.h>

#include "harness/workloads/trg/judge.hpp"
#include "harness/workloads/trg/review.hpp"
#include "harness/workloads/trg/runners.hpp"

namespace reprise::harness {
namespace trg_adapter {
namespace {

// A move makes about q^4 products, which for more sectors are too small to gain. Generalized XY
// allows any number, but its weight lies in a few harmonics.
constexpr int max_sectors = 8;
constexpr int gxy_sectors = 4;

int sectors_of(const Setup& setup) {
  if (setup.custom() || setup.impurities > 0) return 1;
  int sectors = setup.runs[0].kind == trg::Model::Kind::gxy ? gxy_sectors : max_sectors;
  const auto conserves = [&](const trg::Model& run) { return run.conserves(sectors); };
  while (!std::ranges::all_of(setup.runs, conserves)) --sectors;
  return sectors;
}

class Coarsening : public Problem {
 public:
  explicit Coarsening(Setup setup) : setup_(std::move(setup)) {}

  Specs input_specs() const override { return setup_.input_specs(); }
  Arrays make_inputs() override { return setup_.make_inputs(); }
  Division division() const override { return divide(setup_); }
  Verdict judge(const Evidence& evidence) const override { return judge_.judge(evidence); }
  Review review(const Specimen& specimen) override {
    return review_scan(
        setup_, specimen,
        [](const Setup& variant) { return std::make_unique<Coarsening>(variant); }, errors_);
  }

  Plan plan(const Implementation& implementation) const override {
    const int sectors = implementation.name == "symmetric" ? sectors_of(setup_) : 1;
    if (implementation.name == "symmetric" && sectors == 1) {
      return {.unsupported = fmt::format(
                  "blocks need a built-in model at zero field, and a q with a divisor from 2 to {}",
                  max_sectors)};
    }
    if constexpr (built_with_cuda) {
      if (implementation.processor == Processor::gpu)
        return gpu_plan(setup_, implementation.name, sectors);
    }
    return serial_plan(setup_);
  }

  std::map<std::string, std::string> tables(const Arrays& /*inputs*/,
                                            const Arrays& outputs) const override {
    return scan_files(setup_, outputs, errors_);
  }

  Specs port_outputs() const override {
    const ArraySpec column{DType::f64, {setup_.run_count()}};
    if (setup_.impurities == 0) return {{"free_energy", column}};
    return {{"free_energy", column}, {"magnetization", column}};
  }
  Arrays in_port_terms(const Arrays& /*inputs*/, const Arrays& outputs) const override {
    return judge_.port_results(outputs);
  }
  Verdict judge_port(const Evidence& evidence, std::optional<DType> precision) const override {
    return judge_.judge_port(evidence, precision);
  }

 private:
  Setup setup_;
  Judge judge_{setup_};
  ScanErrors errors_;
};

}  // namespace
}  // namespace trg_adapter

Workload trg_workload() {
  return {
      .name = "trg",
      .summary = "Higher-order tensor renormalization of Ising, Potts and generalized XY models",
      .paper =
          "Jha and Samlodia, \"GPU-acceleration of tensor renormalization with PyTorch using "
          "CUDA\", Comput. Phys. Commun. 294, 108941, 2024",
      .parameters = trg_adapter::parameters(),
      .inputs =
          {{"bond_weights",
            "(runs, n): a in T[l, r, u, d] = sqrt(a_l a_r a_u a_d) F[l + u - r - d + 2n - 2]"},
           {"site_weights", "(runs, tensors, 4n - 3): F of T, and then of each impurity"},
           {"log_scale", "(runs): what was taken out of T. Add it to ln Z/V"},
           {"temperature", "(runs)"},
           {"tensors", "For a custom model, in place of those: T, and then any impurity"}},
      .outputs = {{"scan.csv, scan.svg", "The observables at each point, as a table and a plot"},
                  {"errors.csv", "Their errors, from runs at another bond and step"},
                  {"free_energy", "Of each run: the points, and then their neighbours"},
                  {"orders", "The mean of each impurity, as computed"},
                  {"ratios", "X for a horizontal and a vertical ring"},
                  {"norms", "max |T| at the start and after each iteration"},
                  {"discarded", "The share of the weight that each move dropped"},
                  {"tensors", "The first point's final tensor and impurities"},
                  {"torus", "Their 2 x 2 torus, with one site's l and r left open"},
                  {"previous, isometry, spectrum",
                   "The tensors before the last move, U, and U's weights"}},
      .observables = {{"free_energy", "For one site. Like the others, it is the first point's"},
                      {"magnetization", "At zero field, the value that the symmetry fixes"},
                      {"nematic_order", "For gxy, the mean of cos 2t"},
                      {"energy, specific_heat, susceptibility", "With `derivatives`"},
                      {"ratio_horizontal, ratio_vertical", "X, which counts the ordered states"},
                      {"truncation_error",
                       "For a built-in model, a generous estimate of the free energy's"},
                      {"free_energy_error", "Above the exact value, where there is one"}},
      .implementations =
          {{"reference", Role::reference, Processor::cpu, false,
            "Eigen's products a slice at a time, and LAPACK's leading eigenvectors"},
           {.name = "tuned", .summary = "Slices in D^4 memory, and subspace iteration"},
           {.name = "symmetric", .summary = "The same on the Z_q blocks alone, at zero field"},
           {.name = "paper",
            .from_paper = true,
            .summary = "Whole contractions in D^5 memory, and a full SVD"},
           {.name = "eigh",
            .role = Role::peer,
            .summary = "Whole contractions by cuBLAS, and cuSOLVER's full eigendecomposition"}},
      .prepare =
          [](Parameters& parameters, std::uint64_t seed) {
            return std::make_unique<trg_adapter::Coarsening>(trg_adapter::Setup(parameters, seed));
          },
      .porting = {.outputs = {{"free_energy", "(runs): -temperature (ln Z/V + log_scale)"},
                              {"magnetization",
                               "(runs): the first impurity's mean, if it has one"}},
                  .sizes = {"iterations", "bond"}},
      .capacity_parameter = "bond",
      .also_shown = {"magnetization", "nematic_order", "energy", "specific_heat",
                     "susceptibility"}};
}

}  // namespace reprise::harness

void reprise_define(reprise::harness::Workload& workload) {
  workload = reprise::harness::trg_workload();
}
