#include "harness/device/nvml.hpp"

#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <array>

#include "gpu/support/error.hpp"
#include "harness/support/errors.hpp"

namespace reprise::harness {

template <class... Arguments>
bool Nvml::call(const char* function, Arguments... arguments) const {
  void* const symbol = library_ ? dlsym(library_.get(), function) : nullptr;
  return symbol != nullptr && reinterpret_cast<int (*)(Arguments...)>(symbol)(arguments...) == 0;
}

void Nvml::Unload::operator()(void* library) const {
  if (void* const shutdown = dlsym(library, "nvmlShutdown")) {
    reinterpret_cast<int (*)()>(shutdown)();
  }
  dlclose(library);
}

// Found by its PCI address: NVML's own numbering ignores CUDA_VISIBLE_DEVICES.
Nvml::Nvml() : library_(dlopen("libnvidia-ml.so.1", RTLD_NOW)) {
  int device = 0;
  gpu::check(cudaGetDevice(&device));
  std::array<char, 32> address{};
  gpu::check(cudaDeviceGetPCIBusId(address.data(), address.size(), device));
  if (!call("nvmlInit_v2") || !call("nvmlDeviceGetHandleByPciBusId_v2", address.data(), &device_)) {
    device_ = nullptr;
  }
}

const Nvml* Nvml::instance() {
  static const Nvml nvml;
  return nvml.device_ != nullptr ? &nvml : nullptr;
}

EnergyCounter Nvml::open_energy_counter() {
  const Nvml* nvml = instance();
  if (nvml == nullptr) throw EnvironmentError("libnvidia-ml.so.1 does not load or find this GPU");
  return {"NVML energy counter", [nvml] {
            unsigned long long millijoules = 0;
            if (!nvml->call("nvmlDeviceGetTotalEnergyConsumption", nvml->device_, &millijoules)) {
              throw EnvironmentError("NVML gives no energy counter for this GPU");
            }
            return static_cast<double>(millijoules) * 1e-3;
          }};
}

std::optional<std::string> Nvml::driver_version() const {
  constexpr unsigned length = 80;
  std::array<char, length> text{};
  if (!call("nvmlSystemGetDriverVersion", text.data(), length)) return std::nullopt;
  return text.data();
}

std::optional<double> Nvml::max_sm_clock_hz() const {
  constexpr int sm_clock = 1;
  unsigned megahertz = 0;
  if (!call("nvmlDeviceGetMaxClockInfo", device_, sm_clock, &megahertz)) return std::nullopt;
  return megahertz * 1e6;
}

std::uint64_t Nvml::clock_events() const {
  unsigned long long mask = 0;
  // Drivers before 535 have only the second name.
  const bool known = call("nvmlDeviceGetCurrentClocksEventReasons", device_, &mask) ||
                     call("nvmlDeviceGetCurrentClocksThrottleReasons", device_, &mask);
  return known ? mask : 0;
}

std::vector<std::string> name_clock_events(std::uint64_t mask) {
  constexpr std::array from_bit_one{"application clocks", "power cap",        "hardware slowdown",
                                    "sync boost",         "software thermal", "hardware thermal",
                                    "power brake",        "display"};
  std::vector<std::string> names;
  for (const char* name : from_bit_one) {
    mask >>= 1;
    if ((mask & 1) != 0) names.emplace_back(name);
  }
  return names;
}

}  // namespace reprise::harness
