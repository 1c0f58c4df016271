#include "tools/scan/on_gpu.hpp"

#include "gpu/motif/scanner.hpp"

namespace reprise::harness::motif_adapter {

GpuScan gpu_scan(const motif::Model& model, const motif::Filter& filter, std::int64_t fragment) {
  return std::bind_front(&gpu::MotifScanner::scan,
                         std::make_shared<gpu::MotifScanner>(
                             model, filter, gpu::MotifScanner::Fragmentation{fragment}));
}

}  // namespace reprise::harness::motif_adapter
