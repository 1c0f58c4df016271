// An append-only ledger of node reports and migrations. docs/workloads/migrate.md gives its format.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "harness/core/arrays/merkle.hpp"
#include "harness/core/support/descriptor.hpp"
#include "harness/core/support/files.hpp"
#include "reference/migrate/types.hpp"

namespace reprise::harness::migrate_tool {

enum class Trigger : std::uint32_t { short_of_resources, client_moved };
enum class Mechanism : std::uint32_t { request, running_job };

struct NodeReport {
  std::uint32_t kind = 1;
  std::int32_t id = 0;
  migrate::Node node{};
  std::array<std::uint32_t, 7> zeros{};
};

struct Migration {
  std::uint32_t kind = 2;
  std::uint32_t job = 0;
  std::int32_t from = 0;
  std::int32_t to = 0;
  Trigger trigger{};
  Mechanism mechanism{};
  std::int64_t bytes = 0;
  Digest root{};  // Of what was moved.
};

using Record = std::array<std::uint8_t, 64>;

struct LedgerContents {
  std::uint64_t blocks = 0;
  std::uint64_t records = 0;
  std::uint64_t bytes = 0;
  Digest head{};                 // Of the last header.
  std::uint64_t torn_bytes = 0;  // Past the last whole write.
  std::map<std::int32_t, NodeReport> latest;
  std::vector<Migration> migrations;
};

class BadLedger : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

Digest hmac(std::string_view key, std::string_view message);

// Throws BadLedger, naming the first bad block; or InputError if there is no such file.
LedgerContents verify_ledger(const Path& path, const std::string& key);

// The one writer. Opening verifies the ledger, or makes it, and drops a torn last write.
class Ledger {
 public:
  Ledger(Path path, std::string key);

  // One block, which is on the disk when this returns.
  void append(std::span<const Record> records);
  const LedgerContents& contents() const { return contents_; }

 private:
  void write_head(const LedgerContents& contents) const;

  Path path_;
  std::string key_;
  Descriptor file_;
  LedgerContents contents_;
};

}  // namespace reprise::harness::migrate_tool
