#include <cmath>

#include "harness/workloads/trg/runners.hpp"
#include "reference/trg/serial.hpp"
#include "tests/planted/plant.hpp"

namespace reprise::harness {
namespace {

using Case = std::shared_ptr<std::optional<trg_adapter::Setup>>;
using Network = trg::Network<double>;
using LastMove = trg::LastMove<double>;
using Faulty = std::function<trg::Outcome(const trg::Schedule&, const Network&, const LastMove&)>;

Bug bug(const char* name, const Case& setup, const Faulty& faulty) {
  return {name, [=](const Bindings& bindings) {
            const auto run = [&](const Network& network, const LastMove& last,
                                 const trg::Progress&) {
              return faulty((*setup)->schedule, network, last);
            };
            trg_adapter::make_scan_runner<double>(**setup, bindings, run)->run();
          }};
}

trg::Outcome correct(const trg::Schedule& schedule, const Network& network, const LastMove& last) {
  return reference::hotrg(schedule, network, last);
}

// As PyTorch's default type does to a tensor built from Python floats.
trg::Outcome from_fp32(const trg::Schedule& schedule, const Network& network,
                       const LastMove& last) {
  std::vector<double> tensors = reference::site_tensors(schedule.first, network);
  for (double& value : tensors) value = static_cast<float>(value);
  return correct(schedule, {network.impurities, tensors.data()}, last);
}

trg::Outcome no_torus(const trg::Schedule& schedule, const Network& network, const LastMove& last) {
  trg::Outcome outcome = correct(schedule, network, last);
  outcome.log_z = 0;
  for (int i = 0; i <= schedule.iterations; ++i)
    outcome.log_z += std::ldexp(std::log(outcome.norms[i]), -2 * i);
  return outcome;
}

// The same factor in every term leaves the orders as they were.
trg::Outcome wrong_ring(const trg::Schedule& schedule, const Network& network,
                        const LastMove& last) {
  trg::Outcome outcome = correct(schedule, network, last);
  for (double& term : outcome.torus) term *= 1.001;
  return outcome;
}

trg::Outcome wrong_entry(const trg::Schedule& schedule, const Network& network,
                         const LastMove& last) {
  trg::Outcome outcome = correct(schedule, network, last);
  last.after[schedule.last().count() - 1] += 1e-9;
  return outcome;
}

trg::Outcome ascending(const trg::Schedule& schedule, const Network& network,
                       const LastMove& last) {
  trg::Outcome outcome = correct(schedule, network, last);
  std::ranges::reverse(outcome.spectrum);
  return outcome;
}

}  // namespace

Workload trg_with_bugs(Workload real) {
  const Case setup = std::make_shared<std::optional<trg_adapter::Setup>>();
  return plant(
      std::move(real),
      {bug("no-bug", setup, correct), bug("fp32-start", setup, from_fp32),
       bug("no-torus", setup, no_torus), bug("wrong-ring", setup, wrong_ring),
       bug("wrong-entry", setup, wrong_entry), bug("ascending", setup, ascending)},
      [setup](Parameters& parameters, std::uint64_t seed) { setup->emplace(parameters, seed); });
}

}  // namespace reprise::harness

void reprise_plant(reprise::harness::Workload& workload) {
  workload = reprise::harness::trg_with_bugs(workload);
}
