// Dense matrices on the host. Only sources in reference/ may include this: Eigen's alignment
// follows the compiler's -march, which differs elsewhere.
#pragma once

#include <Eigen/Core>

#include "reference/support/scalar.hpp"

namespace reprise {

template <class T>
using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;
template <class T>
using RowMajorMatrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
template <class T>
using Vector = Eigen::Matrix<T, Eigen::Dynamic, 1>;

}  // namespace reprise
