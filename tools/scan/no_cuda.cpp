#include <stdexcept>

#include "tools/scan/on_gpu.hpp"

namespace reprise::harness::motif_adapter {

GpuScan gpu_scan(const motif::Model& /*model*/, const motif::Filter& /*filter*/,
                 std::int64_t /*fragment*/) {
  throw std::logic_error("this build has no CUDA");
}

std::shared_ptr<std::uint8_t> pinned_bytes(std::int64_t /*count*/) {
  throw std::logic_error("this build has no CUDA");
}

}  // namespace reprise::harness::motif_adapter
