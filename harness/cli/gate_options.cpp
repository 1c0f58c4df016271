// The options of `gate` and `bisect`. The settings file gives values to the same options.
#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "harness/cli/gate.hpp"
#include "harness/cli/options.hpp"
#include "harness/cli/shell.hpp"
#include "harness/core/support/json.hpp"
#include "harness/core/support/text.hpp"

namespace reprise::harness {
namespace {

constexpr auto gate_settings_name = "reprise-gate.json";
constexpr std::uintmax_t max_gate_settings_bytes = 1 << 20;

struct GateSetting {
  enum class Kind { value, flag, list, margins };

  std::string name;
  const char* option;
  Kind kind = Kind::value;
};

const std::vector<GateSetting> gate_settings{{"build", "--build"},
                                             {"run", "--run"},
                                             {"budget", "--budget"},
                                             {"max_pairs", "--max-pairs"},
                                             {"margin", "--margin"},
                                             {"margins", "--margin-of", GateSetting::Kind::margins},
                                             {"counters", "--counter", GateSetting::Kind::list},
                                             {"removed", "--removed", GateSetting::Kind::list},
                                             {"filter", "--filter"},
                                             {"energy_margin", "--energy-margin"},
                                             {"memory_margin", "--memory-margin"},
                                             {"error_factor", "--error-factor"},
                                             {"strict", "--strict", GateSetting::Kind::flag},
                                             {"cpu_time", "--cpu-time", GateSetting::Kind::flag},
                                             {"real_time", "--real-time", GateSetting::Kind::flag}};

// The nearest, from the current folder up to the top of the repository.
std::optional<Path> find_gate_settings() {
  for (Path folder = std::filesystem::current_path();; folder = folder.parent_path()) {
    if (std::filesystem::exists(folder / gate_settings_name)) return folder / gate_settings_name;
    if (std::filesystem::exists(folder / ".git") || folder == folder.root_path()) return {};
  }
}

std::vector<std::string> texts_of(const GateSetting& setting, const Json& value) {
  std::vector<std::string> texts;
  if (setting.kind == GateSetting::Kind::flag) {
    if (!value.is_boolean()) throw InputError(setting.name + " must be true or false");
    if (value.get<bool>()) texts.emplace_back("true");
  } else if (setting.kind == GateSetting::Kind::margins) {
    if (!value.is_object()) throw InputError(R"(margins must be such as {"^sort": "5%"})");
    for (const auto& [pattern, margin] : value.items())
      texts.push_back(pattern + "=" + scalar_text(pattern, margin));
  } else if (setting.kind == GateSetting::Kind::list && value.is_array()) {
    for (const Json& item : value) texts.push_back(scalar_text(setting.name, item));
  } else {
    texts.push_back(scalar_text(setting.name, value));
  }
  return texts;
}

// What was typed comes first: it replaces a value, and is added to a list.
void apply_gate_settings(const Path& file, CLI::App& command, GateRequest& request) {
  const Json json = read_json(file, max_gate_settings_bytes);
  const bool has_a_clock = request.comparing.rules.clock.has_value();
  const auto typed_counters = std::exchange(request.comparing.rules.counters, {});
  try {
    const Fields fields = fields_of(json, names_of(gate_settings));
    for (const GateSetting& setting : gate_settings) {
      CLI::Option* option = command.get_option(setting.option);
      const bool is_typed = setting.name.ends_with("_time") ? has_a_clock : option->count() > 0;
      if (!fields.contains(setting.name) || (is_typed && setting.kind <= GateSetting::Kind::flag))
        continue;
      for (const std::string& text : texts_of(setting, fields.at(setting.name))) {
        option->clear();
        option->add_result(text)->run_callback();
      }
    }
  } catch (const std::runtime_error& error) {
    throw InputError(fmt::format("{}: {}", file.string(), error.what()));
  }
  // Of two rules for one counter, the later counts.
  std::ranges::copy(typed_counters, std::back_inserter(request.comparing.rules.counters));
}

Action define_contest(CLI::App& command, const std::shared_ptr<GateRequest>& request,
                      int (*carry_out)(const GateRequest&)) {
  GateRequest& own = *request;
  const auto settings = std::make_shared<std::string>();
  command.add_option("--build", own.build, "Builds a checkout")->type_name("COMMAND");
  command
      .add_option("--run", own.run,
                  "Writes the benchmarks' results to {}. {filter} or {names} are those to run")
      ->type_name("COMMAND");
  add_text(command, "--budget", "SECONDS",
           fmt::format("For the runs of one comparison (default {:g})", own.budget),
           [&own](const std::string& text) { own.budget = parse_seconds("--budget", text); });
  add_whole(command, "--max-pairs",
            fmt::format("A budget in pairs of runs (default {})", own.max_pairs), 1, 1e4,
            own.max_pairs);
  command.add_option("--settings", *settings, fmt::format("In place of {}", gate_settings_name))
      ->type_name("FILE");
  command.add_option("--keep", own.keep, "Keep the result files and the logs there")
      ->type_name("DIR");
  add_comparing_options(command, own.comparing);
  return [request, settings, carry_out, &command] {
    const bool is_run_typed = !request->run.empty();
    if (const auto file = settings->empty() ? find_gate_settings() : Path(*settings)) {
      apply_gate_settings(*file, command, *request);
      if (!is_run_typed && settings->empty()) request->folder = file->parent_path();
    }
    if (request->run.empty()) {
      throw InputError(fmt::format("say how to run the benchmarks, with --run or as \"run\" in {}",
                                   gate_settings_name));
    }
    require_result_placeholder("run", request->run);
    return carry_out(*request);
  };
}

}  // namespace

Actions add_gate_commands(CLI::App& app) {
  CLI::App* gate =
      app.add_subcommand("gate", "Build two commits, and tell if the new one regressed");
  const auto gating = std::make_shared<GateRequest>();
  gate->add_option("BASE", gating->revisions[0], "The old commit")->required()->type_name("");
  gate->add_option("NEW", gating->revisions[1], "The new commit (default HEAD)")->type_name("");
  gate->add_flag("--uncommitted", gating->with_uncommitted, "Add your changes to the new side");

  CLI::App* bisect = app.add_subcommand("bisect", "Name the commit that brought a regression");
  const auto bisecting = std::make_shared<GateRequest>();
  bisect->add_option("GOOD", bisecting->revisions[0], "A commit without it")
      ->required()
      ->type_name("");
  bisect->add_option("BAD", bisecting->revisions[1], "A later one with it (default HEAD)")
      ->type_name("");
  return {{gate, define_contest(*gate, gating, gate_command)},
          {bisect, define_contest(*bisect, bisecting, bisect_command)}};
}

}  // namespace reprise::harness
