// Measures what rounding does to a user's reference, by running it on inputs that are moved a
// little.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "harness/core/agreement/accuracy.hpp"
#include "harness/core/workload/workload.hpp"

namespace reprise::harness {

class Spread {
 public:
  // Empty if the reference refuses those inputs.
  using Rerun =
      std::function<std::optional<Arrays>(const Arrays& inputs, const Values& parameters)>;

  // `expected` is what the reference gives as things are.
  Spread(Arrays inputs, Values parameters, Arrays expected, DType precision, Rerun rerun);

  // With how many elements one element is tied, on the other side of the computation. It takes one
  // run.
  std::optional<double> fan(const std::string& output);

  // Whether one less of it changes the output a little: a bound that is not reached changes
  // nothing, and a seed everything. It takes one run.
  bool counts_steps(const std::string& parameter, const std::string& output);

  // The coarser precision to which the port seems to round its inputs, if any. It takes up to two
  // runs.
  std::string coarser_precision(const std::string& output, const Array& got);

  // Two more runs, with each input moved both ways. Returns false if there is nothing to move.
  bool widen();
  int rounds() const { return rounds_; }
  // Whether so many elements lose all likeness to themselves that the run is chaotic.
  bool is_chaotic(const std::string& output) const { return blurred_.contains(output); }
  Measured of(const std::string& output) const;

 private:
  const Array* usable(const std::optional<Arrays>& outputs, const std::string& name) const;
  void note(const std::optional<Arrays>& one_way, const std::optional<Arrays>& other_way,
            double step);

  Arrays inputs_;
  Values parameters_;
  Arrays expected_;
  DType precision_;
  Rerun rerun_;
  std::vector<std::string> movable_;  // The inputs that hold values which may have been rounded.
  double step_;
  double largest_input_ = 0;
  int rounds_ = 0;
  int runs_ = 0;
  std::map<std::string, std::vector<Response>> responses_;
  std::map<std::string, std::vector<Response>> blurred_;  // Of the chaotic outputs.
  std::map<int, std::optional<Arrays>> by_bits_;          // The outputs for inputs of so many bits.
  std::map<std::string, std::optional<Arrays>> one_less_;
  std::optional<std::optional<Arrays>> probed_;
};

}  // namespace reprise::harness
