#include "harness/runner/cases/selection.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <regex>

#include "harness/core/arrays/hash.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/runner/cases/datasets.hpp"
#include "harness/runner/cases/prepared_case.hpp"
#include "reference/support/splitmix.hpp"

namespace reprise::harness {
namespace {

constexpr std::uint64_t default_seed = 1;

std::string full_name(const Case& task) {
  return task.workload + "/" + task.name;
}

void add_once(std::vector<std::string>& names, const std::string& name) {
  if (std::ranges::find(names, name) == names.end()) names.push_back(name);
}

bool contains(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

std::vector<std::string> chosen_workloads(const Selection& selection, const Workloads& workloads) {
  std::vector<std::string> names;
  for (const auto& name : selection.workloads)
    add_once(names, workloads.names()[index_of_name("workload", name, workloads.names())]);
  return names.empty() ? workloads.names() : names;
}

std::optional<std::string> suite_file(const Selection& selection) {
  if (!selection.suite || contains(builtin_suites, *selection.suite)) return std::nullopt;
  const bool looks_like_path = selection.suite->find_first_of("./") != std::string::npos;
  std::error_code unreadable;
  const bool is_file = std::filesystem::is_regular_file(*selection.suite, unreadable);
  return looks_like_path || is_file ? selection.suite : std::nullopt;
}

std::vector<Case> cases_of_suite(const Selection& selection, const Workloads& workloads) {
  const std::vector<std::string> chosen = chosen_workloads(selection, workloads);
  if (const auto file = suite_file(selection)) {
    std::vector<Case> cases = read_suite(*file, workloads);
    std::erase_if(cases, [&](const Case& task) {
      return !selection.workloads.empty() && !contains(chosen, task.workload);
    });
    if (cases.empty()) throw InputError(fmt::format("{} has no case of those workloads", *file));
    return cases;
  }
  // A case asked for by name may be in any suite.
  std::vector<std::string> suites = builtin_suites;
  if (selection.suite || selection.cases.empty()) {
    suites = {suites[index_of_name("suite", selection.suite.value_or("quick"), suites)]};
  }
  workloads.expect(chosen);
  std::vector<Case> cases;
  for (const std::string& name : chosen) {
    for (const std::string& suite : suites) {
      for (const Case& task : read_builtin_suite(workloads.find(name), suite)) {
        if (std::ranges::count(cases, full_name(task), full_name) == 0) cases.push_back(task);
      }
    }
  }
  return cases;
}

void keep_named(std::vector<Case>& cases, const std::vector<std::string>& wanted) {
  if (wanted.empty()) return;
  std::vector<std::string> kept;
  for (const std::string& name : wanted) {
    const bool is_full = name.find('/') != std::string::npos;
    std::vector<std::string> known;
    for (const Case& task : cases) {
      const std::string own = is_full ? full_name(task) : task.name;
      add_once(known, name.ends_with(']') ? own : without_point(own));
    }
    kept.push_back(known[index_of_name("case", name, known)]);
  }
  std::erase_if(cases, [&](const Case& task) {
    return !contains(kept, task.name) && !contains(kept, full_name(task)) &&
           !contains(kept, without_point(task.name)) &&
           !contains(kept, without_point(full_name(task)));
  });
}

void pass_on_seed(Case& task, const Workloads& workloads) {
  if (task.spec) return;
  const Workload& workload = workloads.find(task.workload);
  if (workload.has_seed_parameter && !Parameters(workload.parameters, task.settings).given("seed"))
    task.settings.push_back({"seed", std::to_string(task.seed.value())});
}

// The user's own case. With --case, it starts from that case's parameters and seed.
Case custom_case(const Selection& selection, const Workloads& workloads) {
  const std::vector<std::string> chosen = chosen_workloads(selection, workloads);
  Case task{.workload = chosen.front()};
  if (!selection.cases.empty() || selection.suite) {
    std::vector<Case> bases = cases_of_suite(selection, workloads);
    keep_named(bases, selection.cases);
    if (bases.size() != 1) throw InputError("--set runs one case: name just one with --case");
    task = bases.front();
  } else if (chosen.size() != 1) {
    throw InputError("--set needs exactly one workload, as in: run WORKLOAD --set KEY=VALUE");
  }
  const Workload workload = workload_of(task, workloads);
  const Parameters given(workload.parameters, selection.settings);
  std::erase_if(task.settings, [&](const Setting& base) { return given.given(base.key); });
  task.settings.insert(task.settings.end(), selection.settings.begin(), selection.settings.end());
  if (task.seed && !selection.seed) pass_on_seed(task, workloads);
  if (selection.seed || !task.seed) {
    const bool has_base = !task.name.empty() && !selection.seed;
    task.seed = has_base ? derive_seed(default_seed, task) : selection.seed.value_or(default_seed);
  }
  task.name = "custom";
  return task;
}

// A name need exist in only one of the workloads; the cases of the others are then left out.
void choose_impls(std::vector<Case>& cases, const std::vector<std::string>& wanted,
                  const Workloads& workloads) {
  if (wanted.empty()) return;
  const auto offered = [&](const Case& task) {
    return names_of(workload_of(task, workloads).implementations);
  };
  std::vector<std::string> known;
  for (const Case& task : cases) {
    for (const std::string& name : offered(task)) add_once(known, name);
  }
  for (Case& task : cases) {
    task.impls.clear();
    for (const std::string& typed : wanted) {
      const std::string& name = known[index_of_name("implementation", typed, known)];
      if (contains(offered(task), name)) add_once(task.impls, name);
    }
  }
  std::erase_if(cases, [](const Case& task) { return task.impls.empty(); });
}

Shard parse_shard(const std::string& text) {
  std::smatch parts;
  if (!std::regex_match(text, parts, std::regex(R"((\d{1,9})/(\d{1,9}))")) ||
      std::stol(parts[1]) >= std::stol(parts[2])) {
    throw InputError(fmt::format("--shard needs I/N with I from 0 to N - 1, not '{}'", text));
  }
  return {std::stol(parts[1]), std::stol(parts[2])};
}

std::vector<Case> take_shard(const std::vector<Case>& cases, const Shard& shard) {
  std::vector<Case> taken;
  for (std::int64_t i = shard.index; i < std::ssize(cases); i += shard.count)
    taken.push_back(cases[i]);
  return taken;
}

}  // namespace

std::uint64_t derive_seed(std::uint64_t seed, const Case& task) {
  for (const unsigned char letter : full_name(task)) seed = SplitMix(seed).bits(letter);
  return seed >> 32;
}

std::vector<Case> select_cases(const Selection& selection, const Workloads& workloads) {
  std::vector<Case> cases;
  const bool custom = !selection.settings.empty() || !selection.sweeps.empty();
  if (!custom) {
    cases = cases_of_suite(selection, workloads);
    keep_named(cases, selection.cases);
  } else {
    const Case base = custom_case(selection, workloads);
    for (const Sweep& sweep : selection.sweeps) {
      if (std::ranges::count(selection.settings, sweep.key, &Setting::key) > 0)
        throw InputError(fmt::format("{} is given by both --set and --sweep", sweep.key));
    }
    cases = sweep_points(base, selection.sweeps, workload_of(base, workloads));
  }
  // A suite pins a seed to match a known answer; --seed asks for other data.
  for (Case& task : cases) {
    const bool is_seeded = selection.seed || (!custom && task.seed);
    if (!custom && (selection.seed || !task.seed)) {
      task.seed = derive_seed(selection.seed.value_or(default_seed), task);
    }
    if (is_seeded) pass_on_seed(task, workloads);
  }
  choose_impls(cases, selection.impls, workloads);
  return selection.shard ? take_shard(cases, parse_shard(*selection.shard)) : cases;
}

std::optional<Shard> shard_of(const Selection& selection, const Workloads& workloads) {
  if (!selection.shard) return std::nullopt;
  Selection whole = selection;
  whole.shard.reset();
  std::string listing;
  for (const Case& task : select_cases(whole, workloads)) {
    const Workload workload = workload_of(task, workloads);
    listing +=
        fmt::format("{} {} {}\n", full_name(task), task.seed.value(), fmt::join(task.impls, " "));
    for (const Setting& setting : task.settings) {
      // A file may be elsewhere on each machine.
      if (find_parameter(workload.parameters, setting).type != ParameterType::file)
        listing += fmt::format("{}={}\n", setting.key, setting.value);
    }
  }
  Shard shard = parse_shard(*selection.shard);
  shard.selection = sha256(listing);
  return shard;
}

}  // namespace reprise::harness
