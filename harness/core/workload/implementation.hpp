#pragma once

#include <string>

namespace reprise::harness {

enum class Role { reference, gpu, peer, port };
enum class Processor { cpu, gpu };

struct Implementation {
  std::string name;
  Role role = Role::gpu;
  Processor processor = Processor::gpu;
  bool from_paper = false;  // Stands in as the peer where no library does the job.
  std::string summary;
  bool trades_states = false;  // A paper's design that can go on from the reference's checkpoint.
};

}  // namespace reprise::harness
