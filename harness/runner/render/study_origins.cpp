// What a study ran, and on what.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "harness/core/arrays/hash.hpp"
#include "harness/core/report/figures.hpp"
#include "harness/core/report/pool.hpp"
#include "harness/core/support/build_info.hpp"
#include "harness/core/support/text.hpp"
#include "harness/runner/cases/sweep.hpp"
#include "harness/runner/render/study_parts.hpp"

namespace reprise::harness::render {
namespace {

Cell code_cell(const std::string& text) {
  return {.text = text, .is_code = true};
}

// By implementation, in the study's order.
std::vector<std::pair<std::string, Code>> code_in(const Trial& trial) {
  std::vector<std::pair<std::string, Code>> found;
  std::set<std::string> seen;
  for (const CaseRecord& record : trial.collection.cases) {
    for (const RunRecord& run : record.runs) {
      if (run.code && seen.insert(without_point(run.impl)).second)
        found.emplace_back(without_point(run.impl), *run.code);
    }
  }
  return found;
}

// More than one, if the file was edited during the run.
std::set<std::string> study_digests(const Trial& trial) {
  std::set<std::string> digests;
  if (trial.collection.cases.empty()) return digests;
  for (const Report& report : trial.collection.reports) {
    for (const CaseRecord& record : report.cases) {
      if (record.spec_hash && record.workload == trial.collection.cases.front().workload)
        digests.insert(*record.spec_hash);
    }
  }
  return digests;
}

std::string abridged(const std::set<std::string>& digests) {
  return fmt::format("{:.12}", fmt::join(digests, " and "));
}

std::string processor_text(const Machine& machine) {
  return fmt::format("{}, {} cores", machine.cpu, machine.cores);
}

Table facts_table(const Collection& collection) {
  const Machine& machine = collection.machine();
  Table table{.caption = "The machine and the versions", .columns = {"", ""}, .text_columns = 2};
  const auto add = [&](const char* name, const Cell& value) {
    table.rows.push_back({{{name}, value}});
  };
  add("CPU", {processor_text(machine)});
  if (const auto& gpu = machine.gpu) {
    add("GPU", {fmt::format("{}, compute capability {}, {}", gpu->name, gpu->compute_capability,
                            format_quantity(static_cast<double>(gpu->memory_bytes), "B"))});
    add("driver", {fmt::format("{}, for CUDA {}", gpu->driver.value_or("unknown"),
                               gpu->driver_cuda_version)});
    if (gpu->busy) add("other work", {*gpu->busy, Tone::unsure});
  } else {
    add("GPU", {"none: " + machine.no_gpu_reason.value_or("")});
  }
  for (std::size_t i = 0; i < collection.reports.size(); ++i) {
    const Report& report = collection.reports[i];
    const Origin& origin = report.origin;
    add("report", {fmt::format("{}, written on {} at {}. Turns at each case: {}",
                               collection.paths[i].filename().string(), origin.host_name,
                               origin.date, repetitions_in(report.cases))});
    add("command", code_cell(report.command));
    if (origin.commit) add("the programs' commit", code_cell(*origin.commit));
    add("measured by",
        {fmt::format("reprise at commit {}, a {} build by {}{}",
                     short_commit(origin.reprise_commit.value_or("unknown")), origin.build_type,
                     origin.compiler, origin.toolkit ? " and " + *origin.toolkit : "")});
  }
  add("shown by", {"reprise " + build_info().version});
  return table;
}

Table commands_table(const Study& study, const Trial& trial) {
  Table table{.caption = "Commands", .columns = {"implementation", "command"}, .text_columns = 2};
  if (study.file && !study.file->build.empty())
    table.rows.push_back({{{"(the build)"}, code_cell(study.file->build)}});
  for (const auto& [name, code] : code_in(trial)) {
    table.rows.push_back(
        {{{name + (code.precision ? ", in " + *code.precision : "")}, code_cell(code.command)}});
  }
  return table;
}

Table digests_table(const Study& study, const Trial& trial) {
  Table table{.caption = "Hashes", .columns = {"of", "hash"}, .text_columns = 2};
  const std::string file = study.file ? study.file->path.filename().string() : "the study's file";
  const std::set<std::string> as_run = study_digests(trial);
  for (const std::string& digest : as_run)
    table.rows.push_back({{{file + ", as it was run"}, code_cell(digest)}});
  if (study.file && !as_run.contains(study.file->digest))
    table.rows.push_back({{{file + ", as it was judged"}, code_cell(study.file->digest)}});
  std::set<std::pair<std::string, std::string>> files;
  for (const auto& [name, code] : code_in(trial))
    files.insert(code.files.begin(), code.files.end());
  for (const auto& [path, digest] : files) table.rows.push_back({{{path}, code_cell(digest)}});
  const std::string of_nothing = hash_arrays({});
  for (const CaseRecord& record : trial.collection.cases) {
    if (record.input_hash.value_or(of_nothing) == of_nothing) continue;
    table.rows.push_back(
        {{{fmt::format("the inputs of {}, from seed {}", record.name, record.seed.value)},
          code_cell(*record.input_hash)}});
  }
  return table;
}

// Files are told by their contents alone, as each machine has folders of its own.
std::multiset<std::string> digests_of(const Code& code) {
  std::multiset<std::string> digests;
  for (const auto& [path, digest] : code.files) digests.insert(digest);
  return digests;
}

// For each way in which two trials can differ, what differs so.
using Findings = std::map<std::string, std::vector<std::string>>;

// With `is_first`, also what both have and that differs.
void note_differences(const Trial& one, const Trial& other, bool is_first, Findings& findings) {
  const std::string both = fmt::format("between {} and {}", one.name, other.name);
  if (const auto ours = study_digests(one), others = study_digests(other);
      is_first && !ours.empty() && !others.empty() && ours != others) {
    findings["The study's file differs " + both].push_back(
        fmt::format("its hash is {} against {}", abridged(ours), abridged(others)));
  }
  const auto theirs = code_in(other);
  for (const auto& [name, code] : code_in(one)) {
    const auto same = std::ranges::find(theirs, name, &std::pair<std::string, Code>::first);
    if (same == theirs.end()) {
      findings[fmt::format("Programs that {} ran and {} did not", one.name, other.name)].push_back(
          name);
    } else if (is_first && same->second.command != code.command) {
      findings["Commands differ " + both].push_back(name);
    } else if (is_first && digests_of(same->second) != digests_of(code)) {
      findings[fmt::format("The programs' files differ {}, as they may if each built its own",
                           both)]
          .push_back(name);
    }
  }
  const std::vector<CaseRecord>& cases = other.collection.cases;
  for (const CaseRecord& record : one.collection.cases) {
    const auto same = std::ranges::find(cases, record.params, &CaseRecord::params);
    if (same == cases.end()) {
      findings[fmt::format("Sizes that {} ran and {} did not", one.name, other.name)].push_back(
          parameters_text(record.params));
    } else if (is_first && same->input_hash && record.input_hash &&
               same->input_hash != record.input_hash) {
      findings["Inputs differ " + both].push_back(record.name);
    }
  }
}

}  // namespace

Table machines_table(const std::vector<Trial>& trials) {
  Table table{.columns = {"name", "report", "GPU", "CPU"}, .text_columns = 4, .may_stack = true};
  for (const Trial& trial : trials) {
    const std::vector<Path>& paths = trial.collection.paths;
    const Machine& machine = trial.collection.machine();
    table.rows.push_back(
        {{{trial.name},
          {paths.front().string() +
           (paths.size() > 1 ? fmt::format(" and {} more", paths.size() - 1) : "")},
          {machine.gpu ? machine.gpu->name : "none"},
          {processor_text(machine)}}});
  }
  return table;
}

std::vector<std::string> differences_between(const std::vector<Trial>& trials) {
  Findings findings;
  for (std::size_t i = 1; i < trials.size(); ++i) {
    note_differences(trials.front(), trials[i], true, findings);
    note_differences(trials[i], trials.front(), false, findings);
  }
  std::vector<std::string> sentences;
  for (const auto& [way, names] : findings)
    sentences.push_back(fmt::format("{}: {}.", way, fmt::join(names, ", ")));
  return sentences;
}

std::optional<std::string> edit_of_the_study(const Study& study, const Trial& trial) {
  const std::set<std::string> as_run = study_digests(trial);
  if (as_run.size() > 1) return "The runs are of several versions of the study's file.";
  if (!study.file || as_run.empty() || as_run.contains(study.file->digest)) return std::nullopt;
  return fmt::format(
      "The runs are of another version of the study's file, with the hash {}. The claims are "
      "those of this one.",
      abridged(as_run));
}

Blocks origin_blocks(const Study& study, const Trial& trial) {
  return {
      facts_table(trial.collection), commands_table(study, trial), digests_table(study, trial),
      Paragraph{"A file's hash is the SHA-256 of those of its pieces of 16 MiB. This gives it:"},
      code_cell("printf %s \"$(split -b 16M --filter=sha256sum FILE | cut -c 1-64 | xargs)\" | "
                "sha256sum")};
}

std::string command_to_repeat(const StudyFile& file, const Trial& trial) {
  const Report& report = trial.collection.reports.front();
  std::vector<std::string> words{"reprise", "reproduce", "--spec=" + file.path.filename().string(),
                                 fmt::format("--repeat={}", repetitions_in(report.cases))};
  // Programs that needed more time will need it again.
  constexpr std::string_view limit = " --time-limit";
  if (const std::size_t place = report.command.rfind(limit); place != std::string::npos) {
    const std::string rest = report.command.substr(place + limit.size());
    if (rest.size() > 1) words.push_back("--time-limit=" + rest.substr(1, rest.find(' ', 1) - 1));
  }
  return shell_command(words);
}

}  // namespace reprise::harness::render
