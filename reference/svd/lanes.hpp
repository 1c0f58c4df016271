#pragma once

#include <cstdint>

#include "reference/svd/batch.hpp"

namespace reprise::svd {

// One small matrix by Jacobi, with a pair of columns in each lane. It returns false, and writes
// nothing, if the columns outnumber its lanes, an element is not finite, or a value is almost 0.
template <class T>
bool jacobi_in_lanes(const Batch<T>& batch, std::int64_t matrix);

}  // namespace reprise::svd
