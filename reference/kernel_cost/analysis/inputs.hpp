// What a warp starts from: its indices, the kernel's arguments and the addresses of variables.
#pragma once

#include <vector>

#include "reference/kernel_cost/analysis/symbols.hpp"
#include "reference/kernel_cost/bounds.hpp"

namespace reprise::kernel_cost {

class Inputs {
 public:
  Inputs(const Kernel& kernel, const Setting& setting, std::int64_t warp, Symbols& symbols);

  // Of a builtin, an argument or an address.
  const Polynomial& value_of(const Statement& statement) const;
  bool has_local() const { return has_local_; }

 private:
  std::array<Polynomial, 3 * builtin_names.size()> builtins_;
  std::vector<Polynomial> arguments_;
  std::vector<Polynomial> addresses_;
  bool has_local_ = false;
};

}  // namespace reprise::kernel_cost
