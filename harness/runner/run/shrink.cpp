#include "harness/runner/run/shrink.hpp"

#include <numeric>

#include "harness/runner/cases/validation.hpp"

namespace reprise::harness {
namespace {

// A bug need not show at every larger size, so the smallest are all tried.
constexpr std::int64_t tried_in_turn = 4;

}  // namespace

void shrink(Case task, const Values& values, const Workload& workload,
            const std::function<bool(const Case&)>& fails) {
  for (const std::string& name : workload.porting.sizes) {
    const auto* size = std::get_if<std::int64_t>(&values.at(name));
    if (size == nullptr) continue;
    const auto fails_at = [&](std::int64_t smaller) {
      Case trial = task;
      set(trial, {name, std::to_string(smaller)});
      const bool failed = fails(trial);
      if (failed) task = trial;
      return failed;
    };
    for (std::int64_t passing = 0, failing = *size; failing - passing > 1;) {
      const std::int64_t next =
          passing < tried_in_turn ? passing + 1 : std::midpoint(passing, failing);
      (fails_at(next) ? failing : passing) = next;
    }
  }
}

}  // namespace reprise::harness
