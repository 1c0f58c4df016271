// A whole scan by HOTRG on the GPU, for float and double.
#pragma once

#include "gpu/trg/hotrg.hpp"
#include "reference/trg/scan.hpp"

namespace reprise::gpu {

// The free energy and the other observables at each point of a scan, from trg::plan_scan. It
// allocates its own memory and waits for the stream; Hotrg makes one run in the caller's.
template <class T = double>
std::vector<trg::Observables> hotrg_scan(const trg::Scan& scan,
                                         HotrgDesign design = HotrgDesign::tuned,
                                         cudaStream_t stream = nullptr);

}  // namespace reprise::gpu
