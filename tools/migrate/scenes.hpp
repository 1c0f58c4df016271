// Both triggers with both mechanisms, on a real job, between worker processes.
#pragma once

#include <string>
#include <vector>

#include "tools/migrate/ledger.hpp"
#include "tools/migrate/node.hpp"

namespace reprise::harness::migrate_tool {

struct Stage {
  Case task;
  Path folder;
  Path key_file;
  std::string source_impl;
  std::string destination_impl;
  int device = 0;
};

inline const std::vector<std::string> downtime_stages{"save",   "hash",   "ledger",  "copy",
                                                      "verify", "set_up", "restore", "processes"};

struct Move {
  Migration record;
  double downtime = 0;
  std::map<std::string, double> seconds;  // They add up to the downtime.
  bool same_bits = false;                 // As the job that never moved.
};

struct LedgerFigures {
  double latency = 0;  // The median for a block of one record.
  double records_per_second = 0;
  double verified_per_second = 0;
  double bytes_per_record = 0;
};

std::vector<Move> play_scenes(const Stage& stage, Ledger& ledger);

// On a ledger of its own in that folder.
LedgerFigures measure_ledger(const Path& folder, const std::string& key);

}  // namespace reprise::harness::migrate_tool
