// Tensors depend on the signs of eigenvectors, so two runs are compared only by their free energy
// and order parameters. A run's tensors are checked against its own state.
#pragma once

#include <map>
#include <optional>

#include "harness/workloads/trg/setup.hpp"

namespace reprise::harness::trg_adapter {

class Judge {
 public:
  explicit Judge(const Setup& setup) : setup_(setup) {}

  Verdict judge(const Evidence& evidence) const;
  Verdict judge_port(const Evidence& evidence, std::optional<DType> precision) const;

  // The free energy and any magnetization of each run, which is what a port writes.
  Arrays port_results(const Arrays& outputs) const;

 private:
  // A run's free energy, and then its order parameters.
  using Results = std::vector<double>;

  Results results_of(const Arrays& outputs, std::int64_t run) const;
  const Results& gauge_spread(const Evidence& evidence, std::int64_t run, DType dtype) const;
  std::vector<Check> compare(const Evidence& evidence, DType dtype) const;

  const Setup& setup_;
  mutable std::map<std::int64_t, Results> spreads_;
};

}  // namespace reprise::harness::trg_adapter
