#include <algorithm>

#include "harness/core/support/host.hpp"
#include "harness/workloads/anneal/outcome.hpp"
#include "harness/workloads/common/lattice.hpp"
#include "reference/anneal/lineage.hpp"
#include "reference/anneal/serial.hpp"

namespace reprise::harness::anneal_adapter {
namespace {

using lattice_adapter::check_exact_values;

Check check_resampling(const Outcome& outcome) {
  Check check;
  for (int run = 0; run < outcome.settings.runs; ++run) {
    const anneal::Table& table = outcome.tables[run];
    for (std::int64_t step = 1; step <= outcome.last_step(); ++step) {
      const anneal::Step planned =
          anneal::plan_step(outcome.settings, run, step, outcome.histogram(run, step - 1),
                            table[step - 1].beta, table[step].beta);
      const auto got = outcome.parents(run, step);
      check = check_exact_values<std::int32_t>(
          "parents", Against::reference, {got.begin(), got.end()},
          reference::resample(outcome.settings, planned, outcome.levels(run, step - 1)));
      if (check.passed) continue;
      check.detail = fmt::format("in step {} of run {}, {}", step, run, check.detail);
      return check;
    }
  }
  return check;
}

// Of the last run, whose spins are kept. A slot past the population's end stands for its last.
std::vector<Check> check_lineages(const Outcome& outcome, const Units& chosen) {
  const int run = outcome.settings.runs - 1;
  const std::int64_t steps = outcome.last_step() + 1;
  const std::int64_t words = outcome.settings.lattice().words();
  const auto replicas = static_cast<std::int64_t>(outcome.tables[run].back().replicas);
  const Arrays got = allocate({{"levels", {DType::i32, {chosen.size(), steps}}},
                               {"spins", {DType::u32, {chosen.size(), words}}}});
  const Arrays expected = clone(got);
  parallel_for(chosen.size(), [&](std::int64_t i) {
    std::vector<std::uint32_t> slots(steps,
                                     static_cast<std::uint32_t>(std::min(chosen[i], replicas - 1)));
    for (std::int64_t step = steps - 1; step > 0; --step)
      slots[step - 1] = outcome.parents(run, step)[slots[step]];
    reference::Lineage lineage(outcome.settings, run, slots[0]);
    for (std::int64_t step = 0; step < steps; ++step) {
      if (step > 0)
        lineage.sweep({run, step, anneal::thresholds_at(outcome.tables[run][step].beta)},
                      slots[step]);
      got.at("levels").values<std::int32_t>()[i * steps + step] =
          outcome.levels(run, step)[slots[step]];
      expected.at("levels").values<std::int32_t>()[i * steps + step] = lineage.level();
    }
    std::ranges::copy(outcome.spins(slots.back()),
                      &got.at("spins").values<std::uint32_t>()[i * words]);
    std::ranges::copy(lineage.packed_spins(),
                      &expected.at("spins").values<std::uint32_t>()[i * words]);
  });
  std::vector<Check> checks;
  for (const auto& [name, array] : got)
    checks.push_back(check_exact("lineage " + name, Against::reference, array, expected.at(name)));
  return checks;
}

std::vector<Check> check_last_measurements(const Outcome& outcome) {
  const int run = outcome.settings.runs - 1;
  const lattice::Lattice lattice = outcome.settings.lattice();
  const auto levels = outcome.levels(run, outcome.last_step());
  std::vector<std::int32_t> counted;
  double m2 = 0;
  for (std::int64_t slot = 0; slot < std::ssize(levels); ++slot) {
    counted.push_back(
        static_cast<std::int32_t>(lattice_adapter::level_of(lattice, outcome.spins(slot).data())));
    double down = 0;
    for (const std::uint32_t word : outcome.spins(slot)) down += std::popcount(word);
    m2 += std::pow(1 - 2 * down / static_cast<double>(lattice.sites()), 2) /
          static_cast<double>(levels.size());
  }
  return {check_exact_values<std::int32_t>("last levels", Against::oracle,
                                           {levels.begin(), levels.end()}, counted),
          check_close("last m2", Against::oracle,
                      Array::of<double>({}, {outcome.tables[run].back().m2}), m2,
                      {static_cast<double>(levels.size() + 8) * 0x1p-53, 1,
                       "the rounding of a sum over the replicas"})};
}

}  // namespace

std::vector<Check> audit(const Outcome& outcome, const Units& slots) {
  std::vector<Check> checks{check_resampling(outcome)};
  std::ranges::move(check_lineages(outcome, slots), std::back_inserter(checks));
  std::ranges::move(check_last_measurements(outcome), std::back_inserter(checks));
  return checks;
}

}  // namespace reprise::harness::anneal_adapter
