// `reprise migrate`.
#include <fmt/format.h>
#include <openssl/rand.h>
#include <sys/stat.h>

#include <iostream>

#include "harness/cli/batch.hpp"
#include "harness/cli/outputs.hpp"
#include "harness/cli/tools.hpp"
#include "harness/core/report/record_json.hpp"
#include "harness/core/support/build_info.hpp"
#include "harness/core/support/errors.hpp"
#include "tools/migrate/scenes.hpp"

namespace reprise::harness::migrate_tool {
namespace {

namespace fs = std::filesystem;

struct MigrateRequest {
  std::vector<std::string> settings;
  std::optional<std::uint64_t> seed;
  std::string source_impl;
  std::string destination_impl;
  int device = 0;
  std::string folder = "reprise-migration";
  std::string key_file;
  std::string verified;
  OutputRequest output;
  bool as_node = false;
};

const char* name_of(Trigger trigger) {
  return trigger == Trigger::client_moved ? "client moved" : "node short";
}
const char* name_of(Mechanism mechanism) {
  return mechanism == Mechanism::request ? "request" : "running job";
}

int verify(const MigrateRequest& request) {
  const Path ledger = request.verified;
  const std::string key =
      read_key(request.key_file.empty() ? ledger.parent_path() / "key" : Path(request.key_file));
  const LedgerContents contents = verify_ledger(ledger, key);
  for (const Migration& move : contents.migrations) {
    std::cout << fmt::format("job {}: {}, {} from node {} to {}, {} bytes, root {}\n", move.job,
                             name_of(move.trigger), name_of(move.mechanism), move.from, move.to,
                             move.bytes, to_hex(move.root));
  }
  std::cout << fmt::format("{} blocks and {} records are sound. The head is {}.\n", contents.blocks,
                           contents.records, to_hex(contents.head));
  if (contents.torn_bytes > 0)
    std::cout << fmt::format(
        "The last {} bytes are of a write that never ended, and do not count.\n",
        contents.torn_bytes);
  return static_cast<int>(ExitStatus::held);
}

void make_key(const Path& path) {
  Digest random{};
  if (RAND_bytes(random.data(), sizeof random) != 1)
    throw EnvironmentError("OpenSSL has no random bytes");
  const mode_t before = umask(S_IRWXG | S_IRWXO);
  write_atomically(path, {to_hex(random), "\n"});
  umask(before);
}

render::Section section_of(const Stage& stage, const std::vector<Move>& moves,
                           const LedgerFigures& ledger) {
  render::Table table{.caption = fmt::format("anneal moves from {} to {}", stage.source_impl,
                                             stage.destination_impl),
                      .columns = {""}};
  const auto row = [&](const std::string& name, const auto& text_of) {
    render::Row& added = table.rows.emplace_back(render::Row{{{name}}});
    for (const Move& move : moves) added.cells.push_back({text_of(move)});
  };
  for (const Move& move : moves) table.columns.emplace_back(name_of(move.record.trigger));
  row("moved", [](const Move& move) { return name_of(move.record.mechanism); });
  row("nodes",
      [](const Move& move) { return fmt::format("{} to {}", move.record.from, move.record.to); });
  row("bytes", [](const Move& move) {
    return format_quantity(static_cast<double>(move.record.bytes), "B");
  });
  for (const std::string& name : downtime_stages)
    row(name, [&](const Move& move) {
      return move.seconds.contains(name) ? format_quantity(move.seconds.at(name), "s") : "-";
    });
  row("downtime", [](const Move& move) { return format_quantity(move.downtime, "s"); });
  row("same bits", [](const Move& move) { return move.same_bits ? "yes" : "NO"; });
  return {"",
          {table, render::Paragraph{fmt::format(
                      "The ledger takes {} for a block of one record. In blocks of 1024 it writes "
                      "{:.3g} records a second, verifies {:.3g}, and stores {:.1f} bytes for each.",
                      format_quantity(ledger.latency, "s"), ledger.records_per_second,
                      ledger.verified_per_second, ledger.bytes_per_record)}}};
}

std::string json_text(const Invocation& invocation, const Machine& machine, const Stage& stage,
                      const std::vector<Move>& moves, const LedgerFigures& ledger,
                      const LedgerContents& stored) {
  Json json{{"schema", "reprise.migration/1"}, {"command", invocation.command},
            {"commit", build_info().commit},   {"hardware", hardware_of(machine)},
            {"from", stage.source_impl},       {"to", stage.destination_impl}};
  for (const Move& move : moves) {
    json["moves"].push_back({{"trigger", name_of(move.record.trigger)},
                             {"mechanism", name_of(move.record.mechanism)},
                             {"from", move.record.from},
                             {"to", move.record.to},
                             {"bytes", move.record.bytes},
                             {"downtime_seconds", move.downtime},
                             {"seconds", move.seconds},
                             {"same_bits", move.same_bits}});
  }
  json["ledger"] = {{"latency_seconds", ledger.latency},
                    {"records_per_second", ledger.records_per_second},
                    {"verified_per_second", ledger.verified_per_second},
                    {"bytes_per_record", ledger.bytes_per_record},
                    {"blocks", stored.blocks},
                    {"bytes", stored.bytes},
                    {"head", to_hex(stored.head)}};
  return to_text(json, 1) + "\n";
}

int demonstrate(const Invocation& invocation, const MigrateRequest& request) {
  Outputs outputs(request.output, {"json"});
  Selection selection{.workloads = {"anneal"}, .seed = request.seed};
  std::ranges::transform(request.settings, std::back_inserter(selection.settings), parse_setting);
  if (selection.settings.empty()) selection.settings = {{"size", "16"}};
  Stage stage{select_cases(selection, invocation.workloads).front(),
              request.folder,
              request.key_file,
              "",
              "",
              request.device};
  prepare_cases(invocation.workloads, {stage.task}, {});

  const Machine machine =
      Supervisor(invocation.executable, {.device = request.device, .once = true, .energy = false})
          .probe(true);
  const auto choose = [&](const std::string& typed, const std::string& otherwise) {
    const std::vector<std::string> offered{"reference", "tuned"};
    std::string name =
        offered[index_of_name("implementation", typed.empty() ? otherwise : typed, offered)];
    if (name == "tuned" && !machine.gpu)
      throw EnvironmentError("tuned needs a GPU: " + machine.no_gpu_reason.value_or(""));
    return name;
  };
  stage.source_impl = choose(request.source_impl, machine.gpu ? "tuned" : "reference");
  stage.destination_impl = choose(request.destination_impl, stage.source_impl);
  make_folder(stage.folder);
  if (stage.key_file.empty()) {
    stage.key_file = stage.folder / "key";
    if (!fs::exists(stage.key_file) && !fs::exists(stage.folder / "ledger"))
      make_key(stage.key_file);
  }
  const std::string key = read_key(stage.key_file);
  Ledger ledger(stage.folder / "ledger", key);
  const std::vector<Move> moves = play_scenes(stage, ledger);
  const LedgerFigures figures = measure_ledger(stage.folder, key);
  outputs.also_print("text");
  outputs.deliver(
      {"reprise migrate", {section_of(stage, moves, figures)}},
      {{"json",
        [&] { return json_text(invocation, machine, stage, moves, figures, ledger.contents()); }}});
  return static_cast<int>(std::ranges::all_of(moves, &Move::same_bits) ? ExitStatus::held
                                                                       : ExitStatus::failed);
}

std::function<int()> define(CLI::App& command, const Invocation& invocation) {
  const auto request = std::make_shared<MigrateRequest>();
  MigrateRequest& own = *request;
  add_repeatable(command, "--set", "KEY=VALUE", "A parameter of the annealing job", own.settings);
  add_text(command, "--seed", "N", "The job's seed",
           [&](const std::string& text) { own.seed = parse_seed(text); });
  command.add_option("--from", own.source_impl, "reference or tuned (default: tuned, with a GPU)")
      ->type_name("IMPL");
  command
      .add_option("--to", own.destination_impl, "The same for the destination (default: as --from)")
      ->type_name("IMPL");
  add_device(command, own.device);
  command
      .add_option("--folder", own.folder,
                  "For the ledger and the nodes (default reprise-migration)")
      ->type_name("DIR");
  command.add_option("--key", own.key_file, "The shared key (default: `key` beside the ledger)")
      ->type_name("FILE");
  command
      .add_option("--verify", own.verified, "Instead, check this ledger and list its migrations")
      ->type_name("LEDGER");
  add_repeatable(command, "-o,--output", "FILE", "Also write the figures: .json, .md or .html",
                 own.output.files);
  command.add_flag("--as-node", own.as_node)->group("");
  return [request, &invocation] {
    try {
      if (request->as_node) return serve_as_node(invocation.workloads);
      return request->verified.empty() ? demonstrate(invocation, *request) : verify(*request);
    } catch (const BadLedger& error) {
      std::cerr << "reprise: " << printable(error.what()) << "\n";
      return static_cast<int>(ExitStatus::failed);
    }
  };
}

}  // namespace

}  // namespace reprise::harness::migrate_tool

void reprise_define_command(CLI::App& command, const reprise::harness::Invocation& invocation,
                            reprise::harness::Action& action) {
  action = reprise::harness::migrate_tool::define(command, invocation);
}
