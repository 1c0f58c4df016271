// Facts fixed at build time. scripts/build_info.py writes the definition.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace reprise::harness {

struct BuildInfo {
  std::string version;
  std::string commit;  // Empty outside a git checkout.
  std::string build_type;
  std::string compiler;
  std::string reference_flags;
  std::string cuda_compiler;  // Empty in a build without CUDA.
  std::string cuda_flags;
  std::string datasets;                              // In the source tree.
  std::string installed_datasets;                    // From the folder of the installed library.
  std::vector<std::string> workloads;                // Those that are configured, in order.
  std::map<std::string, std::string> source_hashes;  // By workload.
};

const BuildInfo& build_info();

}  // namespace reprise::harness
