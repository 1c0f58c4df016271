// The implementations' plans, and the work that they count.
#pragma once

#include <functional>
#include <memory>

#include "harness/workloads/trg/setup.hpp"

namespace reprise::harness::trg_adapter {

template <class T>
using Renormalise = std::function<trg::Outcome(const trg::Network<T>&, const trg::LastMove<T>&,
                                               const trg::Progress&)>;

// Makes all the case's runs, and writes their results to the outputs.
template <class T>
std::unique_ptr<Runner> make_scan_runner(const Setup& setup, const Bindings& bindings,
                                         Renormalise<T> renormalise);

// Only the iterations at full size count, though all are timed. Blocks divide the operations.
Work count_work(const Setup& setup, int sectors = 1);

Division divide(const Setup& setup);
Plan serial_plan(const Setup& setup);
// Defined only in a build with CUDA.
Plan gpu_plan(const Setup& setup, const std::string& implementation, int sectors);

// A late tensor would take the reference hours to reach, and its speed does not depend on the
// values. So where it does only a part, that is of the last move of these random arrays.
struct StandIn {
  explicit StandIn(const Setup& setup);

  Array tensor;
  Array isometry;
  std::int64_t height;  // The part is i = 0, and u below this.
};

}  // namespace reprise::harness::trg_adapter
