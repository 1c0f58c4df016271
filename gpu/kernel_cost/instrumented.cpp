#include "gpu/kernel_cost/instrumented.hpp"

#include <stdexcept>

#include "gpu/kernel_cost/source.hpp"
#include "gpu/support/error.hpp"
#include "gpu/support/launch.hpp"
#include "gpu/support/too_large.hpp"

namespace reprise::gpu {
namespace {

dim3 as_dim3(const kernel_cost::Extent& extent) {
  return {static_cast<unsigned>(extent.x), static_cast<unsigned>(extent.y),
          static_cast<unsigned>(extent.z)};
}

}  // namespace

CountedKernel::CountedKernel(const kernel_cost::Kernel& kernel, const kernel_cost::Launch& launch)
    : CountedKernel(kernel, launch,
                    instrumented_source(kernel, lay_out(kernel, launch.dynamic_shared_bytes)),
                    lay_out(kernel, launch.dynamic_shared_bytes).shared_bytes) {}

CountedKernel::CountedKernel(const kernel_cost::Kernel& kernel, const kernel_cost::Launch& launch,
                             const std::string& text)
    : CountedKernel(kernel, launch, original_source(kernel, text), launch.dynamic_shared_bytes) {}

CountedKernel::CountedKernel(const kernel_cost::Kernel& kernel, kernel_cost::Launch launch,
                             const std::string& source, std::int64_t shared_bytes)
    : arguments_(kernel.arguments),
      launch_(std::move(launch)),
      shared_bytes_(shared_bytes),
      module_(compile_cubin(source, device_architecture())),
      run_(module_.kernel("run")) {
  require_shared_memory(shared_bytes_, device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin));
  check(cudaFuncSetAttribute(static_cast<const void*>(run_.handle),
                             cudaFuncAttributeMaxDynamicSharedMemorySize,
                             static_cast<int>(shared_bytes_)));
}

void CountedKernel::operator()(std::span<std::byte> memory, std::span<kernel_cost::Costs> counts,
                               cudaStream_t stream) const {
  if (!counts.empty() && std::ssize(counts) != launch_.grid.count() * launch_.block.warps())
    throw std::invalid_argument("counts needs an element for each warp of the grid");
  std::vector<std::uint64_t> words{reinterpret_cast<std::uint64_t>(counts.data())};
  for (std::size_t i = 0; i < arguments_.size(); ++i) {
    const bool is_array = arguments_[i].element_bytes > 0;
    words.push_back(launch_.arguments[i] +
                    (is_array ? reinterpret_cast<std::uint64_t>(memory.data()) : 0));
  }
  if (!counts.empty()) check(cudaMemsetAsync(counts.data(), 0, counts.size_bytes(), stream));
  void* only = words.data();
  check(cudaLaunchKernel(static_cast<const void*>(run_.handle), as_dim3(launch_.grid),
                         as_dim3(launch_.block), &only, shared_bytes_, stream));
}

}  // namespace reprise::gpu
