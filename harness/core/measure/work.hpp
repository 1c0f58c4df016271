// What one run does, counted by the workload, and what the hardware can do.
#pragma once

#include <map>
#include <string>

namespace reprise::harness {

// Rates are in bytes or operations a second; a multiply-add is two floating-point operations.
namespace resource {
inline constexpr const char* read = "read_bytes";
inline constexpr const char* write = "write_bytes";
inline constexpr const char* upload = "upload_bytes";
inline constexpr const char* fp32 = "fp32_flops";
inline constexpr const char* fp64 = "fp64_flops";
inline constexpr const char* fp64_tensor = "fp64_tensor_flops";
inline constexpr const char* integer = "integer_multiply_adds";
}  // namespace resource

using ByResource = std::map<std::string, double>;

struct Work {
  double amount = 0;  // Throughput is this over the time.
  std::string unit;   // Of the throughput, such as "bytes/s".
  // The least that a correct run asks of the GPU.
  ByResource demands;

  Work scaled_to(double new_amount) const {
    Work scaled{new_amount, unit, demands};
    for (auto& [name, demand] : scaled.demands) demand *= new_amount / amount;
    return scaled;
  }
};

}  // namespace reprise::harness
