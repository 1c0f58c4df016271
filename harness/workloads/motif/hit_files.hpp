// What a finished scan lists.
#pragma once

#include "harness/workloads/motif/setup.hpp"

namespace reprise::harness::motif_adapter {

Problem::Files hit_files(const Scan& scan, const Arrays& inputs, const Arrays& outputs);

struct Listed {
  std::int64_t hits = 0;
  std::vector<std::string> warnings;
};
// Of the hits within the scan's `q_value`.
Listed listed_hits(const Scan& scan, const Arrays& outputs);

}  // namespace reprise::harness::motif_adapter
