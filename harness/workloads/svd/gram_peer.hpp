// The last step of an SVD by way of the Gram matrix, which no library has.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

namespace reprise::harness::svd_adapter {

// Each of the `count` values is -s^2, and becomes s. Its column, of `length` numbers, is divided by
// that.
template <class R>
void take_roots_and_divide(R* values, std::int64_t count, R* columns, std::int64_t length,
                           cudaStream_t stream);

}  // namespace reprise::harness::svd_adapter
