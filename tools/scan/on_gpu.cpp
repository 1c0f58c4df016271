#include "tools/scan/on_gpu.hpp"

#include "gpu/motif/scanner.hpp"
#include "gpu/support/resources.hpp"

namespace reprise::harness::motif_adapter {

GpuScan gpu_scan(const motif::Model& model, const motif::Filter& filter, std::int64_t fragment) {
  return std::bind_front(&gpu::MotifScanner::scan,
                         std::make_shared<gpu::MotifScanner>(
                             model, filter, gpu::MotifScanner::Fragmentation{fragment}));
}

std::shared_ptr<std::uint8_t> pinned_bytes(std::int64_t count) {
  return gpu::make_pinned<std::uint8_t>(count);
}

}  // namespace reprise::harness::motif_adapter
