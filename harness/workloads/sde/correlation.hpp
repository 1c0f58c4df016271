// The parameter `correlation`. Everything here throws InputError.
#pragma once

#include <map>

#include "harness/workloads/jit/sweep.hpp"

namespace reprise::harness::sde_adapter {

class NoiseCorrelation {
 public:
  // `noisy` has the letter of each variable with a noise. An entry is a formula, whose names are
  // added to `names`; it cannot use the `varying` ones.
  NoiseCorrelation(const std::string& text, std::string noisy,
                   const std::vector<std::string>& varying, formula_reader::Names& names);

  // The letters of those that it correlates, in their order.
  const std::string& variables() const { return variables_; }
  // The members' constants, with each one's factor of the matrix after them.
  Array after(const Array& constants, const formula_reader::Sweep& scan,
              const formula_reader::Names& names) const;

 private:
  using Pair = std::pair<char, char>;

  std::map<Pair, std::string> entries_of_pairs(const std::string& text);
  std::map<Pair, std::string> entries_of_matrix(const std::string& text) const;

  std::string variables_;
  std::map<Pair, jit::Formula> entries_;  // Those left out are the unit matrix's.
};

}  // namespace reprise::harness::sde_adapter
