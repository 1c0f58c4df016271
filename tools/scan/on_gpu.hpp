#pragma once

#include <memory>

#include "reference/motif/scan.hpp"

namespace reprise::harness::motif_adapter {

using GpuScan = std::function<void(const motif::Fragment&, const reference::MotifScanner::Sink&)>;

// gpu::MotifScanner::scan, for callers that are also built without CUDA.
GpuScan gpu_scan(const motif::Model& model, const motif::Filter& filter, std::int64_t fragment);
// Host memory that the GPU copies from while the host goes on.
std::shared_ptr<std::uint8_t> pinned_bytes(std::int64_t count);

}  // namespace reprise::harness::motif_adapter
