#include "harness/core/compare/mismatch.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <set>

namespace reprise::harness {
namespace {

// For each fact, the values that the old and the new side have for it.
using Seen = std::map<std::string, std::array<std::set<std::string>, 2>>;

void note(Seen& seen, int side, const Facts& facts) {
  for (const auto& [name, value] : facts) {
    if (!value.empty()) seen[name][side].insert(value);
  }
}

std::vector<std::string> differences(const Seen& seen) {
  std::vector<std::string> found;
  for (const auto& [name, values] : seen) {
    const auto& [before, after] = values;
    if (before.empty() || after.empty() || (before == after && before.size() == 1)) continue;
    found.push_back(fmt::format("{} was {} and is {}", name, fmt::join(before, " or "),
                                fmt::join(after, " or ")));
  }
  return found;
}

bool agree(const Facts& a, const Facts& b) {
  return std::ranges::all_of(a, [&](const auto& fact) {
    const auto other = b.find(fact.first);
    return other == b.end() || other->second == fact.second;
  });
}

}  // namespace

bool same_problem(const Observation& a, const Observation& b) {
  return agree(a.parameters, b.parameters) && agree(a.input, b.input);
}

std::optional<std::string> changed_work(const Observation& before, const Observation& after) {
  Seen parameters;
  note(parameters, 0, before.parameters);
  note(parameters, 1, after.parameters);
  if (agree(before.input, after.input)) {
    const auto is_a_file = [](const std::string& value) {
      return value.find_first_of("./") != std::string::npos &&
             std::isalpha(static_cast<unsigned char>(value.back())) != 0;
    };
    std::erase_if(parameters, [&](const auto& parameter) {
      return std::ranges::all_of(parameter.second | std::views::join, is_a_file);
    });
  }
  const std::vector<std::string> found = differences(parameters);
  if (found.empty()) return std::nullopt;
  return fmt::to_string(fmt::join(found, "; "));
}

std::vector<std::string> setup_changes(const ResultFile& before, const ResultFile& after) {
  Seen setup;
  note(setup, 0, before.setup);
  note(setup, 1, after.setup);
  return differences(setup);
}

std::vector<std::string> mismatches(const ResultFiles& before, const ResultFiles& after) {
  std::vector<std::string> warnings;
  Seen setup;
  Seen specs;
  std::map<std::string, Seen> parameters;
  for (const int side : {0, 1}) {
    const ResultFiles& results = side == 0 ? before : after;
    for (const std::string& warning : results.warnings) {
      if (std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
    }
    std::set<std::string> commits;
    for (const ResultFile& file : results.files) {
      note(setup, side, file.setup);
      note(specs, side, file.specs);
      if (!file.commit.empty()) commits.insert(file.commit);
      for (const Observation& run : file.measurements) {
        for (const Facts* facts : {&run.parameters, &run.input})
          note(parameters[run.problem], side, *facts);
      }
    }
    if (commits.size() > 1) {
      warnings.push_back(
          fmt::format("the {} side mixes {} commits", side == 0 ? "old" : "new", commits.size()));
    }
  }
  if (const auto found = differences(setup); !found.empty()) {
    warnings.push_back(fmt::format("different hardware or build: {}", fmt::join(found, "; ")));
  }
  for (const std::string& change : differences(specs))
    warnings.push_back("different files of a study or spec: the hash of " + change);
  for (const auto& [problem, seen] : parameters) {
    if (const auto found = differences(seen); !found.empty()) {
      warnings.push_back(
          fmt::format("different parameters in {}: {}", problem, fmt::join(found, "; ")));
    }
  }
  return warnings;
}

}  // namespace reprise::harness
