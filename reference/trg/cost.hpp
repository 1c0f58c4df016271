// The arithmetic and the memory that a run takes. A multiply-add is two operations.
#pragma once

#include "reference/trg/network.hpp"

namespace reprise::trg {

// Of one move on one tensor.
struct Operations {
  Operations(const Schedule& schedule, const Shape& shape);

  double closing;
  double environment;
  double slice;  // Of the contraction, for one i.
  double contraction;
};

// Of one tensor, in all moves.
double contraction_operations(const Schedule& schedule);

// Of a whole run. Symmetry blocks divide those of the moves.
double run_operations(const Schedule& schedule, int tensors, int sectors);

// The iterations at full size. A run that never gets there is counted by its operations.
double full_iterations(const Schedule& schedule);

// The most elements that reference::Hotrg holds at once.
double serial_elements(const Schedule& schedule, int tensors);

}  // namespace reprise::trg
