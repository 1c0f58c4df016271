// Noises with dW_j dW_k = C_jk dt are made from independent ones as L dW, where L L^T = C.
#pragma once

#include <vector>

#include "reference/support/view.hpp"

namespace reprise::sde {

// Cholesky's L, row by row up to its diagonal, for the end of a member's constants. C may be
// singular. Throws std::invalid_argument, with the cause, if it is no correlation matrix.
std::vector<double> correlation_factor(View<const double, 2> matrix);

}  // namespace reprise::sde
