// A grid of values for some of a formula's names, as a parameter.
#pragma once

#include "harness/core/arrays/array.hpp"
#include "harness/core/workload/parameter_set.hpp"
#include "harness/workloads/jit/names.hpp"
#include "reference/jit/grid.hpp"

namespace reprise::harness::formula_reader {

class Sweep : public jit::Grid {
 public:
  static constexpr std::int64_t max_members = 1 << 22;
  static constexpr const char* help =
      "NAME:LOW:HIGH:COUNT, or several of those with commas between";

  // `member` is one of the parameters. Throws InputError.
  Sweep(const ParameterSet& parameters, const std::string& member);

  // Throws InputError if a swept name is in no formula, or another's value is no real number.
  void check(const Names& used, const std::vector<std::string>& names) const;
  // (members, names)
  Array table(const Names& used, const std::vector<std::string>& names) const;
  // The swept names, or a member's values of them, each with a comma after it.
  std::string csv_header() const;
  std::string csv_cells(std::int64_t member) const;

 private:
  std::string parameter_;
};

}  // namespace reprise::harness::formula_reader
