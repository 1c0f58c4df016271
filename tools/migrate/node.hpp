// A node's worker process. It runs a job from its folder, and trusts only what the ledger names.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "harness/core/arrays/merkle.hpp"
#include "harness/core/support/files.hpp"
#include "harness/runner/cases/job.hpp"
#include "harness/runner/cases/workloads.hpp"

namespace reprise::harness::migrate_tool {

inline constexpr auto request_file = "request";
inline constexpr auto state_file = "job.checkpoint";

struct NodeOrder {
  std::string folder;
  std::string impl;
  int device = 0;
  bool stops_halfway = false;  // And saves.
  // If set, the job came from another node, and the ledger's last migration says what it must be.
  std::string ledger;
  std::string key_file;
};

struct NodeResult {
  std::map<std::string, double> seconds;  // By stage.
  std::map<std::string, double> moments;  // On the steady clock, which all processes share.
  std::string digest;                     // Of the outputs, if it ran to the end.
  Digest root{};                          // Of the checkpoint, if it did not.
};

double steady_seconds();

void write_request(const Path& path, const Case& task);
Digest root_of_request(const Path& path);

// In a new process.
NodeResult employ_node(const NodeOrder& order);
// That process's side: the order is on standard input.
int serve_as_node(const Workloads& workloads);

std::string read_key(const Path& path);

}  // namespace reprise::harness::migrate_tool
