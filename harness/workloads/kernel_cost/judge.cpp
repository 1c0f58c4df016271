#include <fmt/format.h>

#include <numeric>
#include <set>

#include "harness/workloads/kernel_cost/setup.hpp"

namespace reprise::harness::kernel_cost_adapter {
namespace {

using namespace kernel_cost;

std::string name_of(Metric metric) {
  return metric_names[static_cast<int>(metric)];
}

// The warps of those blocks.
std::vector<Costs> warps_of(const Setup& setup, const Array& counts, const Units& blocks) {
  const std::int64_t warps = setup.launch.block.warps();
  const auto* all = reinterpret_cast<const Costs*>(counts.data());
  std::vector<Costs> chosen;
  for (std::int64_t i = 0; i < blocks.size(); ++i)
    chosen.insert(chosen.end(), all + blocks[i] * warps, all + (blocks[i] + 1) * warps);
  return chosen;
}

Array column(const std::vector<Costs>& warps, Metric metric) {
  std::vector<std::int64_t> values(warps.size());
  std::ranges::transform(warps, values.begin(), [&](const Costs& costs) { return costs(metric); });
  return Array::of<std::int64_t>({std::ssize(values)}, values);
}

// The sectors, conflicts and divergences of the first warps.
Array first_sums(const std::vector<Costs>& warps, std::int64_t count) {
  std::vector<double> sums(3);
  for (const Costs& costs : std::span(warps).first(count)) {
    for (int i = 0; i < 3; ++i) sums[i] += static_cast<double>(costs[i]);
  }
  return Array::of<double>({3}, sums);
}

void judge_counts(const Setup& setup, const Evidence& evidence, Verdict& verdict) {
  const bool did_all = evidence.implementation.processor == Processor::gpu ||
                       evidence.units.size() == setup.launch.grid.count();
  const Units done = did_all ? Units(setup.launch.grid.count()) : evidence.units;
  const Array& counts = evidence.outputs.at("counts");
  const std::vector<Costs> warps = warps_of(setup, counts, done);
  if (evidence.expected != nullptr) {
    const std::vector<Costs> got = warps_of(setup, counts, evidence.units);
    const std::vector<Costs> simulated =
        warps_of(setup, evidence.expected->at("counts"), evidence.units);
    for (const Metric metric : metrics)
      verdict.checks.push_back(check_exact(name_of(metric), Against::reference, column(got, metric),
                                           column(simulated, metric)));
  }
  for (const auto& [name, count] :
       {std::pair("warp0", 1L), std::pair("block0", setup.launch.block.warps())}) {
    if (evidence.known.contains(name) && done[0] == 0)
      verdict.checks.push_back(
          check_exact(name, Against::oracle, first_sums(warps, count), evidence.known.at(name)));
  }
  for (const Metric metric : metrics) {
    const Array own = column(warps, metric);
    const std::span<std::int64_t> values = own.values<std::int64_t>();
    const auto most = static_cast<double>(std::ranges::max(values));
    verdict.observables[name_of(metric)] = {most};
    if (did_all)
      verdict.observables["all_" + name_of(metric)] = {
          std::accumulate(values.begin(), values.end(), 0.0)};
    const std::optional<double> bound = setup.bounds()(metric);
    if (!bound) continue;
    verdict.observables[name_of(metric) + "_bound"] = {bound};
    Check check = check_bound(name_of(metric) + " within bound", Against::oracle,
                              std::max(most - *bound, 0.0),
                              {0, 1, "no warp may cost more than the static bound"},
                              fmt::format("{} against {}", most, *bound));
    check.kind = CheckKind::exact;
    verdict.checks.push_back(check);
  }
  if (evidence.known.contains("published")) {
    // The paper's claim is that no warp costs more than these. `reproduce` reads it by this name.
    double percent = 0;
    for (int i = 0; i < 3; ++i) {
      const double most = verdict.observables[metric_names[i]].value.value_or(0);
      if (most > 0)
        percent = std::max(percent,
                           100 * most / std::max(evidence.known.at("published").at(i).real(), 0.5));
    }
    verdict.observables["error_percent"] = {percent};
  }
  if (!evidence.outputs.contains("span")) return;
  double work = 0;
  double span = 0;
  for (std::int64_t i = 0; i < done.size(); ++i) {
    const auto block =
        std::span(warps).subspan(i * setup.launch.block.warps(), setup.launch.block.warps());
    work = std::max(
        work, std::accumulate(block.begin(), block.end(), 0.0, [](double sum, const Costs& costs) {
          return sum + static_cast<double>(costs(Metric::steps));
        }));
    span = std::max(span, evidence.outputs.at("span").at(done[i]).real());
  }
  verdict.observables["work"] = {work};
  verdict.observables["span"] = {span};
}

// Whether it has an atomic that is not plainly on shared memory.
bool may_combine_blocks(const Kernel& kernel) {
  std::set<int> in_shared;
  bool found = false;
  for_each_statement(kernel.body, [&](const Statement& one) {
    if ((one.op == Op::address && kernel.variables[one.number].space == Space::shared) ||
        (one.op == Op::index && in_shared.contains(one.operands[0].reg))) {
      in_shared.insert(one.result);
    }
    found |= one.op == Op::atomic && !in_shared.contains(one.operands[0].reg);
  });
  return found;
}

// That the kernel which was counted is the one that was written.
void judge_memory(const Setup& setup, const Evidence& evidence, Verdict& verdict) {
  if (evidence.expected == nullptr || !evidence.outputs.contains("memory_after") ||
      !has_exact_results(setup.kernel))
    return;
  const Array& expected = evidence.expected->at("memory_after");
  Array got = evidence.outputs.at("memory_after");
  if (evidence.units.size() < setup.launch.grid.count()) {
    if (may_combine_blocks(setup.kernel)) return;
    // Only what the sampled blocks changed is known.
    got = got.clone();
    const char* first = evidence.inputs.at("memory").data();
    for (std::int64_t i = 0; i < setup.memory_bytes; ++i) {
      if (expected.data()[i] == first[i]) got.data()[i] = first[i];
    }
  }
  Check check = check_exact("memory", Against::reference, got, expected);
  if (!check.passed) check.detail += "; the kernel may have a race";
  verdict.checks.push_back(check);
}

}  // namespace

Verdict judge(const Setup& setup, const Evidence& evidence) {
  Verdict verdict;
  if (evidence.outputs.contains("counts")) judge_counts(setup, evidence, verdict);
  judge_memory(setup, evidence, verdict);
  return verdict;
}

}  // namespace reprise::harness::kernel_cost_adapter
