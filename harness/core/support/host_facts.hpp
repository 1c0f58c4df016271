// What Linux says of the processor and of this process's limits. Tests give another `root`.
#pragma once

#include <cmath>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace reprise::harness {

std::string cpu_model(const std::filesystem::path& root = "/");

struct CpuFacts {
  struct Cache {
    std::string type;
    int level = 0;
    std::int64_t bytes = 0;
    int sharing = 0;  // How many logical processors.
  };
  std::vector<Cache> caches;  // The first processor's.
  int megahertz = 0;
  bool is_scaled = false;  // A governor may lower the clock.
};

CpuFacts cpu_facts(const std::filesystem::path& root = "/");

struct CgroupLimits {
  double memory_bytes = INFINITY;
  double cores = INFINITY;  // A quota of processor time, so it need not be whole.
};

// The tightest of this process's own group and all above it, in version 1 or 2.
CgroupLimits cgroup_limits(const std::filesystem::path& root = "/");

}  // namespace reprise::harness
