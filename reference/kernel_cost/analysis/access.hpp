// The most that one access can cost, and why.
#pragma once

#include <string>

#include "reference/kernel_cost/analysis/symbols.hpp"

namespace reprise::kernel_cost {

struct AccessBound {
  Costs most{};
  int least_sectors = 0;  // What so many lanes need for neighbouring elements.
  int ways = 0;
  std::string pattern;  // Such as "a stride of 8".

  // Of its sectors or its conflicts. `kind` is "read", "write" or "atomic".
  std::string cause(Metric metric, const std::string& kind) const;
};

AccessBound bound_access(const Symbols& symbols, const Polynomial& address, Mask lanes,
                         std::int64_t bytes, bool kernel_has_shared);

}  // namespace reprise::kernel_cost
