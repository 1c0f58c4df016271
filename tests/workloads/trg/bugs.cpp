#include <cmath>

#include "harness/workloads/trg/setup.hpp"
#include "reference/trg/serial.hpp"
#include "tests/planted/plant.hpp"

namespace reprise::harness {
namespace {

using Network = trg::Network<double>;
using LastMove = trg::LastMove<double>;
using Faulty = std::function<trg::Outcome(const trg::Schedule&, const Network&, const LastMove&)>;

Bug bug(const char* name, const Faulty& faulty) {
  return {name, [=](const trg_adapter::Setup& setup, const Bindings& bindings) {
            const auto run = [&](const Network& network, const LastMove& last,
                                 const trg::Progress&) {
              return faulty(setup.scan.schedule, network, last);
            };
            trg_adapter::make_scan_runner<double>(setup, bindings, run)->run();
          }};
}

trg::Outcome correct(const trg::Schedule& schedule, const Network& network, const LastMove& last) {
  return reference::Hotrg<double>(schedule).run(network, last);
}

// As PyTorch's default type does to a tensor built from Python floats.
trg::Outcome from_fp32(const trg::Schedule& schedule, const Network& network,
                       const LastMove& last) {
  std::vector<double> tensors = reference::site_tensors(schedule.first, network);
  for (double& value : tensors) value = static_cast<float>(value);
  return correct(schedule, {network.impurities, tensors}, last);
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

extern "C" void reprise_plant(Workload& workload) {
  plant(workload, {bug("no-bug", correct), bug("fp32-start", from_fp32), bug("no-torus", no_torus),
                   bug("wrong-ring", wrong_ring), bug("wrong-entry", wrong_entry),
                   bug("ascending", ascending)});
}

}  // namespace reprise::harness
