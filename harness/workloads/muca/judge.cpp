#include <numeric>

#include "harness/core/agreement/statistical.hpp"
#include "harness/workloads/muca/setup.hpp"
#include "reference/lattice/exact.hpp"
#include "reference/muca/serial.hpp"

namespace reprise::harness::muca_adapter {
namespace {

// Walks a few of the walkers, and answers for all with the histograms of the run under test. So it
// meets that run's weights, and its walkers must end as they did there.
class Replay : public muca::Walkers {
 public:
  Replay(std::int64_t walkers, const Arrays& outputs, std::unique_ptr<muca::Walkers> few)
      : walkers_(walkers),
        few_(std::move(few)),
        iterations_(histograms(outputs)),
        blocks_(blocks(outputs)) {}

  void randomise(const muca::Stream& stream) override { few_->randomise(stream); }

  muca::Histogram take(const muca::Walk& walk) override {
    muca::Histogram part = few_->take(walk);
    if (walk.measured == 0) return part;
    std::span<std::int64_t>& left = walk.stream.seed_offset == 0 ? iterations_ : blocks_;
    muca::Histogram whole(left.begin(), left.begin() + std::ssize(part));
    left = left.subspan(part.size());
    const bool adds_up =
        std::ranges::equal(part, whole, std::less_equal()) &&
        std::accumulate(whole.begin(), whole.end(), std::int64_t{0}) == walkers_ * walk.measured;
    if (!adds_up)
      throw std::domain_error(
          "a histogram has the wrong total, or lacks the visits of the walkers replayed");
    return whole;
  }

 private:
  std::int64_t walkers_;
  std::unique_ptr<muca::Walkers> few_;
  std::span<std::int64_t> iterations_;
  std::span<std::int64_t> blocks_;
};

void replay(const Setup& setup, const Evidence& run, Verdict& verdict) {
  std::vector<std::int64_t> chosen(run.units.size());
  for (std::int64_t i = 0; i < run.units.size(); ++i) chosen[i] = run.units[i];
  Arrays expected{{spins.name, spins.in(run).clone()}};
  Replay walkers(setup.walkers, run.outputs,
                 reference::make_walkers(setup.settings(), spins(expected).data(), chosen));
  try {
    expected.merge(to_arrays(setup, muca::run_sampling(setup.settings(), walkers)));
    for (const char* name : {spins.name, ln_weights.name, ln_g.name})
      verdict.add(check_exact(name, Against::reference, run.outputs.at(name), expected.at(name)));
  } catch (const std::domain_error& error) {
    verdict.add(check_bound(histograms.name, Against::reference, NAN, {.reason = "every count"},
                            error.what()));
  }
}

Check check_sample(const Setup& setup, const Evidence& run) {
  muca::Histogram levels(setup.lattice.levels());
  for (std::int64_t walker = 0; walker < std::min(setup.walkers, sample_walkers); ++walker)
    ++levels[lattice_adapter::level_of(setup.lattice, &spins(run)[walker * setup.lattice.words()])];
  const auto counted = histograms(run).first(levels.size());
  return lattice_adapter::check_exact_values<std::int64_t>(
      "the levels reached", Against::oracle, {counted.begin(), counted.end()}, levels);
}

Check check_convergence(const Setup& setup, const Rows& iterations) {
  const std::int64_t levels = setup.lattice.levels();
  const muca::Histogram last =
      iterations.empty() ? muca::Histogram(levels)
                         : muca::Histogram(iterations.back().begin(), iterations.back().end());
  const std::int64_t visited = levels - std::ranges::count(last, 0);
  return check_bound(
      "convergence", Against::oracle,
      visited == levels - 2 ? muca::distance_from_flat(last) : INFINITY,
      {setup.flatness, 1, "the last histogram's distance from flat, with every level visited"},
      fmt::format("no convergence in {} iterations: the last visited {} of {} levels",
                  iterations.size(), visited, levels - 2));
}

void judge_ln_g(const Setup& setup, const Evidence& run, Verdict& verdict) {
  const std::vector<double> exact = lattice::exact_ln_g(setup.lattice);
  double worst = 0;
  std::vector<double> shares(exact.size());
  for (std::int64_t k = 0; k < std::ssize(exact); ++k) {
    if (setup.lattice.level_has_states(k))
      worst = std::max(worst, std::abs(ln_g(run)[k] - exact[k]));
    shares[k] = exact[k] + ln_weights(run)[k];
  }
  verdict.observables["ln_g_error"] = {worst};
  if (std::isinf(worst)) {
    verdict.observables.clear();
    verdict.add(check_bound("ln_g", Against::oracle, worst,
                            {.reason = "every level has an estimate"},
                            "the production run missed a level: make it longer"));
  }

  StatisticalTests tests;
  const Subject subject{"the production histogram", Against::oracle, setup.margin.bias};
  if (setup.production > 0) {
    const double ln_total = lattice::log_sum_exp(shares);
    for (double& share : shares) share = std::exp(share - ln_total);
    tests.profiles(subject, counted_rows(blocks.in(run)), {shares});
  } else {
    tests.too_short(subject);
  }
  verdict.add(tests.checks());
  if (setup.production == 0 && !setup.margin.bias) {
    verdict.checks.back().detail =
        "weak check: with no production run, ln g has no error bars and no statistical test";
  }
}

void judge_result(const Setup& setup, const Evidence& run, Verdict& verdict) {
  const Rows iterations = counted_rows(histograms.in(run));
  verdict.observables["iterations"] = {iterations.size()};
  verdict.add(check_convergence(setup, iterations));
  if (!verdict.checks.back().passed) return;
  const muca::Density density = density_in(setup, run.outputs);
  if (std::ssize(density.blocks) < setup.settings().blocks()) {
    verdict.add(check_bound(blocks.name, Against::oracle, NAN, {.reason = "every block has counts"},
                            "a block is empty"));
    return;
  }
  const auto found = density.thermodynamics(std::array{setup.beta}).front();
  for (std::size_t i = 0; const char* name : {"ln_z", "energy", "specific_heat"})
    verdict.observables[name] = lattice_adapter::observed(found[i++]);
  judge_ln_g(setup, run, verdict);
}

}  // namespace

void declare_checks(const Setup& setup, Problem& problem) {
  problem.oracle([&](const Evidence& run, Verdict& verdict) {
    run.units.size() < setup.walkers ? verdict.add(check_sample(setup, run))
                                     : judge_result(setup, run, verdict);
  });
  problem.compare([&](const Pairing& run, Verdict& verdict) {
    run.units.size() < setup.walkers ? replay(setup, run, verdict)
                                     : lattice_adapter::check_all_exact(run, verdict);
    judge_result(setup, run, verdict);
  });
}

}  // namespace reprise::harness::muca_adapter
