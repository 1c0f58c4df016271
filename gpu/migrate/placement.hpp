// A destination for each of many clients, as reference/migrate/placement.hpp chooses it.
#pragma once

#include <cuda_runtime_api.h>

#include <span>

#include "reference/migrate/types.hpp"

namespace reprise::gpu {

// All arrays are the device's.
void destinations(std::span<const migrate::Node> nodes, std::span<const migrate::Client> clients,
                  std::span<std::int32_t> chosen, const migrate::Policy& policy,
                  cudaStream_t stream);

}  // namespace reprise::gpu
