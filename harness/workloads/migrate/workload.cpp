#include <fmt/format.h>

#include "harness/core/support/errors.hpp"
#include "harness/workloads/migrate/modes.hpp"
#include "reference/migrate/types.hpp"

namespace reprise::harness {
namespace {

std::vector<Parameter> parameters_of(const std::string& mode) {
  if (mode == "chain") {
    return {
        integer_parameter("blocks", "100000", 1, 1e10, "chain: headers in it"),
        integer_parameter("damaged", "", 0, 1e10, "chain: the block in which a bit is flipped")};
  }
  if (mode != "place") {
    return {integer_parameter("bytes", "2^24", 0, 1e12, "merkle, sha256: of random data"),
            file_parameter("input", "merkle, sha256: any file, in place of those"),
            integer_parameter("leaf", "4096", 1, 1e12,
                              "merkle, sha256: bytes of each leaf or message")};
  }
  const migrate::Policy usual;
  const auto weight = [](const char* name, int value, const char* help) {
    return integer_parameter(name, std::to_string(value).c_str(), 0, migrate::max_weight, help);
  };
  return {integer_parameter("nodes", "1000", 1, 1e8, "place: random ones"),
          integer_parameter("clients", "10000", 1, 1e10, "place: random ones"),
          file_parameter("node_table",
                         "place: rows of x, y, range, free_gpu, free_memory, bandwidth, age"),
          file_parameter("client_table", "place: rows of x, y, gpu, memory"),
          weight("gpu_weight", usual.gpu, "place: of free_gpu in a node's score"),
          weight("memory_weight", usual.memory, "place: of free_memory"),
          weight("bandwidth_weight", usual.bandwidth, "place: of bandwidth"),
          weight("nearness_weight", usual.nearness,
                 "place: of distance^2 / 1024, which counts against it"),
          integer_parameter("max_age", std::to_string(usual.max_age).c_str(), 0,
                            migrate::max_amount, "place: an older report is stale")};
}

std::vector<Parameter> parameters() {
  std::vector<Parameter> all{
      choice_parameter("mode", {"merkle", "sha256", "chain", "place"},
                       "A tree's root, many hashes, a chain's links, or clients' destinations")};
  for (const char* mode : {"merkle", "chain", "place"})
    std::ranges::copy(parameters_of(mode), std::back_inserter(all));
  return all;
}

std::unique_ptr<Problem> prepare(Parameters& given, std::uint64_t seed) {
  const std::string mode = given.text("mode");
  const std::vector<std::string> own = names_of(parameters_of(mode));
  for (const std::string& name : names_of(parameters())) {
    if (name == "mode" || std::ranges::count(own, name) > 0) continue;
    if (given.given(name))
      throw InputError(fmt::format("{} has no meaning with mode={}", name, mode));
    given.resolve(name, {});
  }
  return (mode == "chain"   ? migrate_adapter::prepare_chain
          : mode == "place" ? migrate_adapter::prepare_places
                            : migrate_adapter::prepare_hashes)(given, seed);
}

}  // namespace

Workload migrate_workload() {
  return {
      .name = "migrate",
      .summary =
          "SHA-256, Merkle roots, hash chains and the choice of a node, for moving running jobs",
      .paper = "Kanagachalam, Tulkinbekov and Kim, BloSM, Electronics 11 (2022) 341",
      .parameters = parameters(),
      .inputs = {{"data", "merkle, sha256: the bytes"},
                 {"headers", "chain: [block, 96 bytes]"},
                 {"nodes", "place: [node, 7]"},
                 {"clients", "place: [client, 4]"}},
      .outputs = {{"digests", "merkle, sha256: [leaf, 32 bytes]"},
                  {"root", "merkle: 32 bytes"},
                  {"linked", "chain: 1 for each header that follows the one before"},
                  {"first_bad", "chain: the first that does not, or -1"},
                  {"destinations", "place: each client's node, or -1"}},
      .observables = {{"hashes", "Leaves or messages"},
                      {"first_bad", "As the output"},
                      {"unplaced", "Clients that no node can serve"}},
      .implementations = {{"reference", Role::reference, Processor::cpu, false, "Portable C++"},
                          {"openssl", Role::peer, Processor::cpu, false,
                           "With the CPU's SHA instructions, if it has them"},
                          {"tuned", Role::gpu, Processor::gpu, false,
                           "A thread for each hash, with wide loads and both integer units"},
                          {"plain", Role::gpu, Processor::gpu, false,
                           "The same with byte loads and ordinary additions"}},
      .prepare = prepare,
      .porting = {.sizes = {"bytes", "blocks", "clients"}},
      .capacity_parameter = "bytes",
      .also_shown = {"first_bad", "unplaced"},
  };
}

}  // namespace reprise::harness

void reprise_define(reprise::harness::Workload& workload) {
  workload = reprise::harness::migrate_workload();
}
