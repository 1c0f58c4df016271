// What Linux says of the processor and of this process's limits. Tests give another `root`.
#pragma once

#include <cmath>
#include <filesystem>
#include <string>

namespace reprise::harness {

std::string cpu_model(const std::filesystem::path& root = "/");

struct CgroupLimits {
  double memory_bytes = INFINITY;
  double cores = INFINITY;  // A quota of processor time, so it need not be whole.
};

// The tightest of this process's own group and all above it, in version 1 or 2.
CgroupLimits cgroup_limits(const std::filesystem::path& root = "/");

}  // namespace reprise::harness
