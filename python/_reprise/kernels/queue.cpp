#include "python/_reprise/kernels/queue.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "gpu/support/pooled.hpp"
#include "harness/core/device/device.hpp"
#include "harness/core/support/errors.hpp"

namespace reprise::python {
namespace {

using gpu::check;

// CUDA's default pool gives everything back at each synchronisation, and maps it again for the
// next call. Ours keeps this much, and leaves the rest to the user's framework.
constexpr std::uint64_t kept_pool_bytes = 256 << 20;

// The first call of CUDA, so a failure says why there is no device.
int usable_device() {
  try {
    return harness::current_device();
  } catch (const std::runtime_error&) {
    harness::select_device(0);  // It names the cause.
    throw;
  }
}

class DeviceScope {
 public:
  explicit DeviceScope(int device)
      : outer_(usable_device()), device_(device < 0 ? outer_ : device) {
    if (device_ != outer_) check(cudaSetDevice(device_));
  }
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope() {
    if (device_ != outer_ && cudaSetDevice(outer_) != cudaSuccess)
      std::fputs("warning: cannot return to the caller's CUDA device\n", stderr);
  }

  int device() const { return device_; }

 private:
  int outer_;
  int device_;
};

// The pools go with their contexts: at exit, CUDA may have shut down before a destructor runs.
cudaMemPool_t pool_of(int device) {
  static std::mutex guard;
  static std::map<int, cudaMemPool_t> pools;
  const std::scoped_lock lock(guard);
  if (const auto found = pools.find(device); found != pools.end()) return found->second;
  harness::select_device(device);  // Whether this build has code for the card.
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = device;
  cudaMemPool_t pool = nullptr;
  check(cudaMemPoolCreate(&pool, &properties));
  std::uint64_t kept = kept_pool_bytes;
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept));
  return pools[device] = pool;
}

class CudaQueue : public Queue {
 public:
  CudaQueue(int device, cudaStream_t stream)
      : scope_(device), pool_(pool_of(scope_.device())), stream_(stream) {}

  void* allocate(std::int64_t bytes) override {
    void* memory = nullptr;
    check(cudaMallocFromPoolAsync(&memory, std::max<std::int64_t>(bytes, 1), pool_, stream_));
    gpu::Pooled owned(memory, {stream_});
    return memory_.emplace_back(std::move(owned)).get();
  }

  void copy(void* to, const void* from, std::int64_t bytes) override {
    if (bytes > 0) check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_));
  }

  bool is_idle() override {
    const cudaError_t state = cudaStreamQuery(stream_);
    if (state != cudaErrorNotReady) {
      check(state);
      return true;
    }
    cudaGetLastError();  // Cleared, or the next launch could be blamed for it.
    return false;
  }

 private:
  DeviceScope scope_;
  cudaMemPool_t pool_;
  cudaStream_t stream_;
  std::vector<gpu::Pooled> memory_;
};

}  // namespace

bool has_gpu() {
  static const bool found = [] {
    try {
      pool_of(usable_device());
      return true;
    } catch (const std::runtime_error&) {
      return false;
    }
  }();
  return found;
}

std::unique_ptr<Queue> open_queue(int device, CUstream_st* stream) {
  return std::make_unique<CudaQueue>(device, stream);
}

int device_holding(const void* address) {
  const int current = usable_device();
  if (address == nullptr) return current;
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, address));
  if (attributes.type == cudaMemoryTypeUnregistered)
    throw harness::InputError("the array's __cuda_array_interface__ names no memory of CUDA's");
  return attributes.device;
}

std::shared_ptr<void> allocate_on_device(int device, std::int64_t bytes) {
  const DeviceScope scope(device);
  const auto buffer = std::make_shared<gpu::DeviceBuffer<char>>(std::max<std::int64_t>(bytes, 1));
  return {buffer, buffer->data()};
}

}  // namespace reprise::python
