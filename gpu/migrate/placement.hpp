// A destination for each of many clients, as reference/migrate/placement.hpp chooses it.
#pragma once

#include <cuda_runtime_api.h>

#include "reference/migrate/types.hpp"

namespace reprise::gpu {

// All pointers are the device's.
void destinations(const migrate::Node* nodes, std::int32_t node_count,
                  const migrate::Client* clients, std::int64_t client_count,
                  const migrate::Policy& policy, std::int32_t* chosen, cudaStream_t stream);

}  // namespace reprise::gpu
