// A program as an array library would run it: a pass over memory for each operation.
#pragma once

#include <vector>

#include "reference/jit/program.hpp"

namespace reprise::jit {

struct Unfused {
  struct Pass {
    Program program;  // Its arrays are the whole program's, and then the temporaries.
    int target = -1;  // A temporary, or else the result.
  };
  std::vector<Pass> passes;
  std::vector<Element> temporaries;  // Each is used again once its value is dead.
};

// Neighbours and expressions of scalars cost no pass, as views and scalars cost none in NumPy.
Unfused unfuse(const Program& program);

}  // namespace reprise::jit
