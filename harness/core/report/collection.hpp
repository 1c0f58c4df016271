// Stored reports that are shown as one.
#pragma once

#include <string>
#include <vector>

#include "harness/core/report/record.hpp"
#include "harness/core/support/files.hpp"

namespace reprise::harness {

struct Collection {
  std::vector<Path> paths;
  std::vector<Report> reports;
  std::vector<CaseRecord> cases;  // One for each case, with its process runs pooled.

  const Machine& machine() const { return reports.front().machine; }
};

// Each place is a report or a folder of them. Throws InputError unless all are from one kind of
// GPU, and cases of one name have the same code, parameters and CPU. A copy of a file counts once.
Collection read_collection(const std::vector<std::string>& places);

}  // namespace reprise::harness
