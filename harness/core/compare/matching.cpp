#include "harness/core/compare/matching.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>

namespace reprise::harness {
namespace {

using Files = std::array<std::span<ResultFile>, 2>;
using Card = std::pair<std::string, int>;  // A model, and which of its kind in one file.

std::map<int, Card> cards_in(const ResultFile& file) {
  std::map<int, Card> cards;
  for (const Observation& run : file.measurements) {
    if (run.device) cards[*run.device].first = run.hardware;
  }
  std::map<std::string, int> counts;
  for (auto& [device, card] : cards) card.second = counts[card.first]++;
  return cards;
}

// A card keeps the number that it first had, unless another in the same file has that one.
void number_cards_alike(const Files& sides) {
  std::map<Card, int> numbers;
  for (ResultFile& file : sides | std::views::join) {
    const std::map<int, Card> cards = cards_in(file);
    std::map<int, int> renumbered;
    std::set<int> taken;
    for (const auto& [device, card] : cards) {
      if (numbers.contains(card) && taken.insert(numbers[card]).second)
        renumbered[device] = numbers[card];
    }
    for (const auto& [device, card] : cards) {
      if (renumbered.contains(device)) continue;
      int number = device;
      while (!taken.insert(number).second) ++number;
      renumbered[device] = numbers[card] = number;
    }
    for (Observation& run : file.measurements) {
      if (!run.device) continue;
      boost::replace_first(run.benchmark, fmt::format("/Device={}", *run.device),
                           fmt::format("/Device={}", renumbered[*run.device]));
    }
  }
}

// The last `depth` parts of its program's path.
std::string label_of(const ResultFile& file, std::ptrdiff_t depth) {
  const Path path = file.program.lexically_normal();
  Path label;
  for (const Path& part :
       path | std::views::drop(std::max<std::ptrdiff_t>(0, std::ranges::distance(path) - depth)))
    label /= part;
  return label;
}

// Each side's programs lie in a tree of its own, so only the ends of their paths can match. This is
// the shortest end that matches the most of them, and tells the most apart.
std::ptrdiff_t telling_depth(const Files& files, Sides sides) {
  constexpr std::ptrdiff_t deepest = 8;
  std::ptrdiff_t best_depth = 1;
  std::pair<std::size_t, std::size_t> best;
  for (std::ptrdiff_t depth = 1; depth <= deepest; ++depth) {
    std::array<std::set<std::string>, 2> labels;
    for (const int side : {0, 1}) {
      for (const ResultFile& file : files[side]) labels[side].insert(label_of(file, depth));
    }
    const std::size_t shared = std::ranges::count_if(
        labels[0], [&](const std::string& label) { return labels[1].contains(label); });
    const std::pair merit(shared, sides == Sides::halves ? 0 : labels[0].size() + labels[1].size());
    if (shared == 0 || merit <= best) continue;
    best = merit;
    best_depth = depth;
  }
  return best_depth;
}

// One program may have another name on each side, as bench_old and bench_new do.
void tell_programs_apart(const Files& files, Sides sides) {
  const std::ptrdiff_t depth = telling_depth(files, sides);
  std::set<std::string> shared_names;
  for (const std::span<ResultFile> side : files) {
    std::map<std::string, std::string> users;
    for (const ResultFile& file : side) {
      const std::string label = label_of(file, depth);
      for (const Observation& run : file.measurements) {
        if (!label.empty() && users.emplace(run.benchmark, label).first->second != label)
          shared_names.insert(run.benchmark);
      }
    }
  }
  for (ResultFile& file : files | std::views::join) {
    const std::string label = label_of(file, depth);
    for (Observation& run : file.measurements) {
      if (shared_names.contains(run.benchmark)) run.benchmark.insert(0, label + ": ");
    }
  }
}

}  // namespace

void match_names(std::span<ResultFile> before, std::span<ResultFile> after, Sides sides) {
  number_cards_alike({before, after});
  tell_programs_apart({before, after}, sides);
}

std::optional<Method> common_method(std::initializer_list<Runs> groups) {
  std::map<Method, std::size_t> groups_with;
  for (const Runs& runs : groups) {
    std::map<Method, int> counts;
    int timed = 0;
    for (const Observation* run : runs) {
      timed += run->times.empty() ? 0 : 1;
      for (const auto& [method, time] : run->times) ++counts[method];
    }
    for (const auto& [method, count] : counts) groups_with[method] += 2 * count >= timed ? 1 : 0;
  }
  for (const auto& [method, count] : groups_with) {
    if (count == groups.size()) return method;
  }
  return std::nullopt;
}

}  // namespace reprise::harness
