// `merge`: the reports of a run's shards become the report of the whole run.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <iostream>
#include <regex>
#include <set>

#include "harness/cli/commands.hpp"
#include "harness/cli/report_destination.hpp"
#include "harness/cli/screen.hpp"
#include "harness/core/report/conclude.hpp"
#include "harness/core/report/record_json.hpp"
#include "harness/core/report/report_file.hpp"
#include "harness/core/report/table.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/core/support/file_roles.hpp"
#include "harness/core/support/json_output.hpp"

namespace reprise::harness {
namespace {

constexpr std::size_t most_named = 20;

struct Part {
  std::string file;
  Report report;
  Json context;
  bool is_merged = false;
  Shard shard;

  bool has_users_code() const {
    return std::ranges::any_of(
        report.cases, [](const CaseRecord& record) { return record.program_hash.has_value(); });
  }
};

Part read_part(const Path& path) {
  const Json json = parse_output(path, read_result_text(path));
  Part part{path, report_in(path, json), json.at("context"), json.contains("merged_from")};
  // Earlier versions recorded the shard only in the command.
  std::smatch typed;
  const std::string& command = part.report.command;
  const std::size_t option = command.rfind("--shard");
  const std::string tail = option == std::string::npos ? "" : command.substr(option, 40);
  if (part.report.shard) {
    part.shard = *part.report.shard;
  } else if (!part.is_merged &&
             std::regex_search(tail, typed, std::regex(R"(--shard[ =](\d{1,9})/(\d{1,9}))"))) {
    part.shard = {std::stol(typed[1]), std::stol(typed[2])};
  }
  if (part.shard.index < 0 || part.shard.index >= part.shard.count)
    throw InputError(part.file + ": its shard is out of range");
  return part;
}

// "a.json has X; b.json has Y", if they differ.
std::string differences(const std::vector<Part>& parts,
                        const std::function<std::string(const Part&)>& describe) {
  std::map<std::string, std::string> first_with;
  for (const Part& part : parts) {
    if (const std::string text = describe(part); !text.empty()) first_with.emplace(text, part.file);
  }
  std::vector<std::string> pieces;
  pieces.reserve(first_with.size());
  for (const auto& [text, file] : first_with)
    pieces.push_back(fmt::format("{} has {}", file, text));
  return pieces.size() > 1 ? fmt::format("{}", fmt::join(pieces, "; ")) : "";
}

std::vector<std::string> conflicts_in(const std::vector<Part>& parts) {
  std::vector<std::string> found;
  std::string runs = differences(
      parts, [](const Part& part) { return fmt::format("1 of {} shards", part.shard.count); });
  if (runs.empty()) {
    runs = differences(parts, [](const Part& part) {
      const std::string& digest = part.shard.selection;
      return digest.empty() ? "" : "the selection " + digest.substr(0, 8);
    });
  }
  if (!runs.empty()) found.push_back("the shards are of different runs: " + runs);
  std::map<std::string, const Part*> holders;
  for (const Part& part : parts) {
    std::set<std::string> held;
    if (part.shard.count > 1)
      held = {fmt::format("shard {}/{}", part.shard.index, part.shard.count)};
    for (const CaseRecord& record : part.report.cases) {
      if (part.shard.count == 1) held.insert("case " + record.label());
    }
    for (const std::string& name : held) {
      if (const auto [first, is_new] = holders.emplace(name, &part);
          !is_new && found.size() < most_named)
        found.push_back(
            fmt::format("duplicate {}: in {} and {}", name, first->second->file, part.file));
    }
  }
  return found;
}

std::vector<std::string> gaps_in(const std::vector<Part>& parts) {
  std::vector<std::string> found;
  std::set<std::int64_t> present;
  for (const Part& part : parts) {
    present.insert(part.shard.index);
    if (part.report.interrupted)
      found.push_back(fmt::format("incomplete shard {}/{}: {} was interrupted by {}",
                                  part.shard.index, part.shard.count, part.file,
                                  *part.report.interrupted));
  }
  const std::int64_t count = parts.front().shard.count;
  std::vector<std::string> missing;
  for (std::int64_t index = 0; index < count && missing.size() <= most_named; ++index) {
    if (!present.contains(index))
      missing.push_back(missing.size() < most_named ? fmt::format("{}/{}", index, count)
                                                    : "and more");
  }
  if (!missing.empty())
    found.push_back(
        fmt::format("missing shard{} {}", missing.size() > 1 ? "s" : "", fmt::join(missing, ", ")));
  return found;
}

std::vector<std::string> mixtures_in(const std::vector<Part>& parts) {
  std::vector<std::string> found;
  const auto note = [&](const char* what, const std::string& text) {
    if (!text.empty()) found.push_back(fmt::format("mixed {}: {}", what, text));
  };
  note("hardware", differences(parts, [](const Part& part) {
         // A shard with no case for a GPU does not look for one.
         const bool looked =
             part.report.machine.gpu ||
             std::ranges::any_of(part.report.cases, [](const CaseRecord& record) {
               return std::ranges::count(record.runs, Processor::gpu, &RunRecord::processor) > 0;
             });
         return looked ? hardware_of(part.report.machine) : "";
       }));
  if (found.empty())
    note("hardware", differences(parts, [](const Part& part) { return part.report.machine.cpu; }));
  note("counts of cores", differences(parts, [](const Part& part) {
         return part.report.cases.empty() ? "" : fmt::to_string(part.report.machine.cores);
       }));
  std::set<std::string> files;
  for (const Part& part : parts) {
    for (const auto& [file, digest] : part.shard.files) files.insert(file);
  }
  for (const std::string& file : files) {
    if (found.size() >= most_named) break;
    note("files", differences(parts, [&](const Part& part) {
           const auto& own = part.shard.files;
           return own.contains(file) ? fmt::format("the version {:.8} of {}", own.at(file), file)
                                     : "";
         }));
  }
  note("code", differences(parts, [](const Part& part) {
         const Origin& origin = part.report.origin;
         const bool has_both = part.context.contains("reprise_commit");
         return "commit " + (has_both ? origin.reprise_commit : origin.commit).value_or("unknown");
       }));
  note("ports", differences(parts, [](const Part& part) {
         return part.has_users_code() ? "commit " + part.report.origin.commit.value_or("unknown")
                                      : "";
       }));
  return found;
}

// In the order of one run: shard i has the cases i, i + N and so on, in each repetition.
std::vector<CaseRecord> in_order(const std::vector<Part>& parts) {
  std::multimap<std::pair<int, std::int64_t>, CaseRecord> ordered;
  for (const Part& part : parts) {
    std::map<int, std::int64_t> seen;
    for (const CaseRecord& record : part.report.cases) {
      const std::int64_t position =
          part.shard.count > 1 ? part.shard.index + part.shard.count * seen[record.repetition]++
                               : 0;
      ordered.emplace(std::pair(record.repetition, position), record);
    }
  }
  std::vector<CaseRecord> cases(ordered.size());
  std::ranges::transform(ordered, cases.begin(), [](const auto& entry) { return entry.second; });
  return cases;
}

// The report of an earlier merge may lie in the folder of its shards. It is no input if they still
// have all its cases.
void leave_out_earlier_merge(std::vector<Part>& parts, const MergeRequest& request) {
  const auto earlier = std::ranges::find_if(parts, [&](const Part& part) {
    std::error_code absent;
    return part.is_merged && std::filesystem::equivalent(part.file, request.output, absent);
  });
  if (earlier == parts.end() || parts.size() == 1) return;
  const auto identity = [](const CaseRecord& one) {
    return std::tuple(one.label(), one.params, one.seed.value);
  };
  std::set<decltype(identity({}))> elsewhere;
  for (const Part& part : parts) {
    if (&part == &*earlier) continue;
    for (const CaseRecord& record : part.report.cases) elsewhere.insert(identity(record));
  }
  const auto is_elsewhere = [&](const CaseRecord& one) {
    return elsewhere.contains(identity(one));
  };
  if (!std::ranges::all_of(earlier->report.cases, is_elsewhere)) return;
  forget_input(earlier->file);
  parts.erase(earlier);
}

}  // namespace

int merge_command(const MergeRequest& request) {
  std::vector<Part> parts;
  std::ranges::transform(json_files_in(request.places), std::back_inserter(parts), read_part);
  leave_out_earlier_merge(parts, request);
  ReportDestination destination(request.output);

  const std::vector<std::string> gaps = gaps_in(parts);
  std::vector<std::string> refusals = conflicts_in(parts);
  std::vector<std::string> warnings;
  const auto refuse_unless = [&](bool accepted, const char* flag, const std::string& text) {
    if (accepted) {
      warnings.push_back(text);
    } else {
      refusals.push_back(fmt::format("{} ({} accepts that)", text, flag));
    }
  };
  for (const std::string& text : gaps) refuse_unless(request.partial, "--partial", text);
  for (const std::string& text : mixtures_in(parts)) refuse_unless(request.mixed, "--mixed", text);
  if (!refusals.empty()) throw InputError(fmt::format("{}", fmt::join(refusals, "\n")));
  for (const std::string& text : warnings) std::cerr << "warning: " << printable(text) << "\n";

  // The context is that of the machine which measured, not of the one which merges.
  const Part& lead = *std::ranges::min_element(parts, {}, [](const Part& part) {
    return std::pair(!part.report.machine.gpu, part.shard.index);
  });
  Report report{lead.report.machine, lead.report.executable, lead.report.command, std::nullopt,
                in_order(parts)};
  if (!gaps.empty()) report.interrupted = "the loss of a shard";
  Json json = Json::parse(format_report(report));
  json["context"] = lead.context;
  for (const Part& part : parts) {
    if (part.has_users_code()) json["context"]["commit"] = part.report.origin.commit;
    json["merged_from"].push_back({{"shard", part.shard.index},
                                   {"host_name", part.report.origin.host_name},
                                   {"date", part.report.origin.date},
                                   {"hardware", hardware_of(part.report.machine)},
                                   {"cores", part.report.machine.cores},
                                   {"commit", part.report.origin.commit}});
  }
  const Screen screen(destination.is_standard_output());
  screen.print(format_summary(report));
  screen.print(destination.store(file_text(json), gaps.empty(), !report.cases.empty()));
  const ExitStatus status = exit_status(report.cases);
  return static_cast<int>(status == ExitStatus::held && !gaps.empty() ? ExitStatus::inconclusive
                                                                      : status);
}

}  // namespace reprise::harness
