#include <algorithm>
#include <numeric>

#include "harness/core/agreement/statistical.hpp"
#include "harness/workloads/common/lattice.hpp"
#include "harness/workloads/muca/outputs.hpp"
#include "harness/workloads/muca/setup.hpp"
#include "reference/lattice/exact.hpp"
#include "reference/muca/serial.hpp"

namespace reprise::harness::muca_adapter {
namespace {

// Walks a few of the walkers, and answers for all with the histograms of the run under test. So it
// meets that run's weights, and its walkers must end as they did there.
class Replay : public muca::Walkers {
 public:
  Replay(const muca::Settings& settings, const Arrays& outputs, std::unique_ptr<muca::Walkers> few)
      : settings_(settings),
        few_(std::move(few)),
        iterations_(outputs.at("histograms").values<std::int64_t>()),
        blocks_(outputs.contains("blocks") ? outputs.at("blocks").values<std::int64_t>()
                                           : std::span<std::int64_t>()) {}

  void randomise(const muca::Stream& stream) override { few_->randomise(stream); }

  muca::Histogram take(const muca::Walk& walk) override {
    muca::Histogram part = few_->take(walk);
    if (walk.measured == 0) return part;
    std::span<std::int64_t>& left = walk.stream.seed_offset == 0 ? iterations_ : blocks_;
    muca::Histogram whole(left.begin(), left.begin() + std::ssize(part));
    left = left.subspan(part.size());
    const bool adds_up = std::ranges::equal(part, whole, std::less_equal()) &&
                         std::accumulate(whole.begin(), whole.end(), std::int64_t{0}) ==
                             settings_.walkers * walk.measured;
    if (!adds_up)
      throw std::domain_error(
          "a histogram has the wrong total, or lacks the visits of the walkers replayed");
    return whole;
  }

 private:
  const muca::Settings& settings_;
  std::unique_ptr<muca::Walkers> few_;
  std::span<std::int64_t> iterations_;
  std::span<std::int64_t> blocks_;
};

void replay(const muca::Settings& settings, const Evidence& evidence, Verdict& verdict) {
  std::vector<std::int64_t> chosen(evidence.units.size());
  const Array spins = evidence.outputs.at("spins").clone();
  for (std::int64_t i = 0; i < evidence.units.size(); ++i) chosen[i] = evidence.units[i];
  Replay walkers(settings, evidence.outputs,
                 reference::make_walkers(settings, spins.values<std::uint32_t>().data(), chosen));
  try {
    Arrays expected = to_arrays(settings, muca::run_sampling(settings, walkers));
    expected.emplace("spins", spins);
    for (const char* name : {"spins", "ln_weights", "ln_g"}) {
      verdict.checks.push_back(
          check_exact(name, Against::reference, evidence.outputs.at(name), expected.at(name)));
    }
  } catch (const std::domain_error& error) {
    verdict.checks.push_back(check_bound("histograms", Against::reference, NAN,
                                         {.reason = "every count"}, error.what()));
  }
}

Check check_convergence(const muca::Settings& settings, const Rows& iterations) {
  const std::int64_t levels = settings.lattice().levels();
  const muca::Histogram last =
      iterations.empty() ? muca::Histogram(levels)
                         : muca::Histogram(iterations.back().begin(), iterations.back().end());
  const std::int64_t visited = levels - std::ranges::count(last, 0);
  return check_bound(
      "convergence", Against::oracle,
      visited == levels - 2 ? muca::distance_from_flat(last) : INFINITY,
      {settings.flatness, 1, "the last histogram's distance from flat, with every level visited"},
      fmt::format("no convergence in {} iterations: the last visited {} of {} levels",
                  iterations.size(), visited, levels - 2));
}

void judge_ln_g(const Setup& setup, const Arrays& outputs, Verdict& verdict) {
  const lattice::Lattice lattice = setup.settings.lattice();
  const std::vector<double> exact = lattice::exact_ln_g(lattice);
  const auto ln_g = outputs.at("ln_g").values<double>();
  double worst = 0;
  std::vector<double> shares(exact.size());
  for (std::int64_t k = 0; k < lattice.levels(); ++k) {
    if (lattice.level_has_states(k)) worst = std::max(worst, std::abs(ln_g[k] - exact[k]));
    shares[k] = exact[k] + outputs.at("ln_weights").values<float>()[k];
  }
  verdict.observables["ln_g_error"] = {worst};
  if (std::isinf(worst)) {
    verdict.observables.clear();
    verdict.checks.push_back(check_bound("ln_g", Against::oracle, worst,
                                         {.reason = "every level has an estimate"},
                                         "the production run missed a level: make it longer"));
  }

  StatisticalTests tests;
  const Subject subject{"the production histogram", Against::oracle, setup.margin};
  if (setup.settings.blocks() > 0) {
    const double ln_total = lattice::log_sum_exp(shares);
    for (double& share : shares) share = std::exp(share - ln_total);
    tests.profiles(subject, counted_rows(outputs.at("blocks")), {shares});
  } else {
    tests.too_short(subject);
  }
  std::vector<Check> checks = tests.checks();
  if (setup.settings.blocks() == 0 && !setup.margin) {
    checks[0].detail =
        "weak check: with no production run, ln g has no error bars and no statistical test";
  }
  std::ranges::move(checks, std::back_inserter(verdict.checks));
}

}  // namespace

Verdict judge_sampling(const Setup& setup, const Evidence& evidence) {
  Verdict verdict;
  if (evidence.units.size() < setup.settings.walkers) {
    replay(setup.settings, evidence, verdict);
  } else if (evidence.expected != nullptr) {
    lattice_adapter::check_all_exact(evidence, verdict);
  }
  const Rows iterations = counted_rows(evidence.outputs.at("histograms"));
  verdict.observables["iterations"] = {iterations.size()};
  verdict.checks.push_back(check_convergence(setup.settings, iterations));
  if (!verdict.checks.back().passed) return verdict;
  if (setup.settings.blocks() > 0 &&
      std::ssize(counted_rows(evidence.outputs.at("blocks"))) < setup.settings.blocks()) {
    verdict.checks.push_back(check_bound("blocks", Against::oracle, NAN,
                                         {.reason = "every block has counts"}, "a block is empty"));
    return verdict;
  }

  const std::vector<Estimate> found =
      thermodynamics_at(setup.settings, evidence.outputs, std::array{setup.beta});
  for (std::size_t i = 0; const char* name : {"ln_z", "energy", "specific_heat"})
    verdict.observables[name] = lattice_adapter::observed(found[i++]);
  judge_ln_g(setup, evidence.outputs, verdict);
  return verdict;
}

}  // namespace reprise::harness::muca_adapter
