#include "tools/migrate/scenes.hpp"

#include <fmt/format.h>

#include <bit>

#include "harness/core/measure/sampling.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/core/support/stopwatch.hpp"
#include "harness/runner/checkpoint/state_file.hpp"
#include "reference/migrate/placement.hpp"

namespace reprise::harness::migrate_tool {
namespace {

using migrate::Client;
using migrate::Node;

// Made up: four nodes along a road, of which the last has stopped reporting, and a car at its
// start.
const std::vector<Node> road{{0, 0, 1500, 90, 4096, 1000, 0},
                             {1000, 0, 1500, 60, 4096, 500, 0},
                             {3000, 0, 1500, 70, 4096, 1000, 0},
                             {3500, 0, 1500, 100, 8192, 1000, 600}};
constexpr Client car{200, 0, 50, 2048};

void report(Ledger& ledger, const std::vector<Node>& nodes) {
  std::vector<Record> records;
  records.reserve(nodes.size());
  for (const Node& node : nodes)
    records.push_back(std::bit_cast<Record>(
        NodeReport{.id = static_cast<std::int32_t>(records.size()), .node = node}));
  ledger.append(records);
}

std::vector<Node> reported(const Ledger& ledger) {
  std::vector<Node> nodes;
  for (const auto& [id, latest] : ledger.contents().latest) nodes.push_back(latest.node);
  return nodes;
}

// The event comes about, and the ledger's reports then tell why the job must move, and where.
Migration decide(Ledger& ledger, Trigger event, std::int32_t from) {
  std::vector<Node> nodes = road;
  Client client = car;
  if (event == Trigger::short_of_resources) nodes[from].free_memory = car.memory / 2;
  if (event == Trigger::client_moved) client.x = 3300;
  report(ledger, nodes);
  nodes = reported(ledger);
  const bool out_of_range =
      reference::obstacle_to(nodes[from], client, {}) == reference::Obstacle::out_of_range;
  return {.job = static_cast<std::uint32_t>(ledger.contents().migrations.size()),
          .from = from,
          .to = reference::destination(nodes, client, {}),
          .trigger = out_of_range ? Trigger::client_moved : Trigger::short_of_resources};
}

Path empty_node(const Stage& stage, std::int32_t id) {
  Path folder = stage.folder / fmt::format("node-{}", id);
  make_folder(folder);
  for (const char* name : {request_file, state_file}) std::filesystem::remove(folder / name);
  return folder;
}

Move play(const Stage& stage, Ledger& ledger, Trigger event, Mechanism mechanism,
          const std::string& unmoved) {
  report(ledger, road);
  const std::int32_t from = reference::destination(reported(ledger), car, {});
  const Path source = empty_node(stage, from);
  write_request(source / request_file, stage.task);
  Move move;
  std::vector<const char*> files{request_file};
  double stopped = steady_seconds();
  Digest root = root_of_request(source / request_file);
  if (mechanism == Mechanism::running_job) {
    NodeResult left = employ_node({source, stage.source_impl, stage.device, true});
    stopped = left.moments["stopped"];
    move.seconds = {{"save", left.seconds["save"]}, {"hash", left.seconds["hash"]}};
    root = left.root;
    files.push_back(state_file);
  }

  const Stopwatch deciding;
  move.record = decide(ledger, event, from);
  move.record.mechanism = mechanism;
  move.record.root = root;
  for (const char* name : files)
    move.record.bytes += static_cast<std::int64_t>(std::filesystem::file_size(source / name));
  ledger.append(std::array<Record, 1>{std::bit_cast<Record>(move.record)});
  move.seconds["ledger"] = deciding.seconds();

  const Stopwatch copying;
  const Path destination = empty_node(stage, move.record.to);
  for (const char* name : files) std::filesystem::copy_file(source / name, destination / name);
  move.seconds["copy"] = copying.seconds();

  NodeResult arrived = employ_node({destination, stage.destination_impl, stage.device, false,
                                    stage.folder / "ledger", stage.key_file});
  for (const char* name : {"verify", "set_up", "restore"})
    move.seconds[name] = arrived.seconds[name];
  double rest = move.downtime = arrived.moments["running"] - stopped;
  for (const auto& [name, seconds] : move.seconds) rest -= seconds;
  move.seconds["processes"] = rest;
  move.same_bits = arrived.digest == unmoved;
  return move;
}

}  // namespace

std::vector<Move> play_scenes(const Stage& stage, Ledger& ledger) {
  const Path home = empty_node(stage, 0);
  write_request(home / request_file, stage.task);
  const std::string unmoved = employ_node({home, stage.source_impl, stage.device}).digest;
  std::vector<Move> moves;
  for (const Trigger event : {Trigger::short_of_resources, Trigger::client_moved}) {
    for (const Mechanism mechanism : {Mechanism::request, Mechanism::running_job})
      moves.push_back(play(stage, ledger, event, mechanism, unmoved));
  }
  return moves;
}

LedgerFigures measure_ledger(const Path& folder, const std::string& key) {
  constexpr int blocks = 51;
  constexpr int batch = 1024;
  const TemporaryFolder scratch(folder);
  const auto median_append = [&](const char* name, int records) {
    Ledger ledger(scratch.path() / name, key);
    const std::vector<Node> nodes(records, road.front());
    std::vector<double> samples(blocks);
    for (double& seconds : samples) {
      const Stopwatch clock;
      report(ledger, nodes);
      seconds = clock.seconds();
    }
    return median_of(samples);
  };
  LedgerFigures figures{median_append("single", 1), batch / median_append("batched", batch)};
  const Stopwatch clock;
  const LedgerContents contents = verify_ledger(scratch.path() / "batched", key);
  figures.verified_per_second = static_cast<double>(contents.records) / clock.seconds();
  figures.bytes_per_record =
      static_cast<double>(contents.bytes) / static_cast<double>(contents.records);
  return figures;
}

}  // namespace reprise::harness::migrate_tool
