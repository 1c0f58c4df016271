// The nodes or the clients: from a file, or else generated.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/core/workload/workload.hpp"

namespace reprise::harness::migrate_adapter {

struct Column {
  std::string name;  // One word, as a header may have it.
  std::int32_t most;
  std::int32_t most_generated;
  std::string measure = name;
};

// By measure. Any unit will do, but all tables must have the same.
using StatedUnits = std::map<std::string, std::string>;

class Table {
 public:
  // `count` and `file` name parameters.
  Table(Parameters& parameters, const std::string& count, const std::string& file,
        std::vector<Column> columns, StatedUnits& units);

  Array values(std::uint64_t seed) const;

  ArraySpec spec;

 private:
  std::vector<Column> columns_;
  std::optional<Array> given_;
};

}  // namespace reprise::harness::migrate_adapter
