#include "harness/core/support/host_facts.hpp"

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <fstream>
#include <set>
#include <vector>

namespace reprise::harness {
namespace {

using Path = std::filesystem::path;

// No limit is "max", -1 or no file.
double limit_in(std::istream&& file) {
  double limit = 0;
  return file >> limit && limit > 0 ? limit : INFINITY;
}

void tighten(CgroupLimits& limits, const Path& group) {
  for (const char* name : {"memory.max", "memory.limit_in_bytes"})
    limits.memory_bytes = std::min(limits.memory_bytes, limit_in(std::ifstream(group / name)));
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota > 0 && period > 0) limits.cores = std::min(limits.cores, quota / period);
}

}  // namespace

// On arm64 there are only numbers for the maker and the design, and a chip may mix designs.
std::string cpu_model(const Path& root) {
  std::ifstream facts(root / "proc/cpuinfo");
  std::string maker;
  std::set<std::string> parts;
  for (std::string line; std::getline(facts, line);) {
    const std::size_t colon = line.find(':');
    if (colon == std::string::npos) continue;
    const std::string key = boost::trim_copy(line.substr(0, colon));
    std::string value = boost::trim_copy(line.substr(colon + 1));
    if (key == "model name" || key == "cpu") return value;
    if (key == "CPU implementer") maker = value;
    if (key == "CPU part") parts.insert(value);
  }
  if (parts.empty()) return "unknown";
  return fmt::format("Arm (implementer {}, part {})", maker, fmt::join(parts, " and "));
}

CpuFacts cpu_facts(const Path& root) {
  const Path first = root / "sys/devices/system/cpu/cpu0";
  CpuFacts facts;
  for (;;) {
    const Path folder = first / fmt::format("cache/index{}", facts.caches.size());
    CpuFacts::Cache cache;
    std::int64_t kibibytes = 0;
    if (!(std::ifstream(folder / "size") >> kibibytes)) break;
    cache.bytes = kibibytes << 10;
    std::ifstream(folder / "type") >> cache.type;
    std::ifstream(folder / "level") >> cache.level;
    std::ifstream mask(folder / "shared_cpu_map");
    for (std::uint32_t word = 0; mask >> std::hex >> word; mask.ignore())
      cache.sharing += std::popcount(word);
    facts.caches.push_back(cache);
  }
  std::string governor;
  facts.is_scaled =
      std::ifstream(first / "cpufreq/scaling_governor") >> governor && governor != "performance";
  std::ifstream info(root / "proc/cpuinfo");
  for (std::string line; facts.megahertz == 0 && std::getline(info, line);) {
    if (line.starts_with("cpu MHz")) facts.megahertz = std::stoi(line.substr(line.find(':') + 1));
  }
  return facts;
}

// A container sees its own group at the top of the mount, where every walk starts.
CgroupLimits cgroup_limits(const Path& root) {
  const Path mount = root / "sys/fs/cgroup";
  CgroupLimits limits;
  tighten(limits, mount);
  std::ifstream memberships(root / "proc/self/cgroup");
  for (std::string number, controllers, place; std::getline(memberships, number, ':') &&
                                               std::getline(memberships, controllers, ':') &&
                                               std::getline(memberships, place);) {
    // Version 2 names no controller. Version 1 has a mount for each, or one for "cpu,cpuacct".
    std::vector<std::string> hierarchies;
    boost::split(hierarchies, controllers, boost::is_any_of(","));
    hierarchies.push_back(controllers);
    for (const std::string& hierarchy : hierarchies) {
      Path group = mount / hierarchy;
      tighten(limits, group);
      for (const Path& name : Path(place).relative_path()) tighten(limits, group /= name);
    }
  }
  return limits;
}

}  // namespace reprise::harness
