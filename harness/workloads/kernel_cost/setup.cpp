#include "harness/workloads/kernel_cost/setup.hpp"

#include <fmt/format.h>

#include <ranges>

#include "harness/core/support/files.hpp"
#include "harness/core/support/installation.hpp"
#include "harness/workloads/kernel_cost/extent.hpp"
#include "harness/workloads/kernel_cost/source.hpp"

namespace reprise::harness::kernel_cost_adapter {
namespace {

using namespace kernel_cost;

constexpr std::int64_t most_local_bytes = 64 << 10;
constexpr std::int64_t most_grid_threads = std::int64_t{1} << 31;

std::vector<std::string> split_list(const std::string& list) {
  std::vector<std::string> items;
  for (const auto item : std::views::split(list, ';')) {
    if (!item.empty()) items.emplace_back(item.begin(), item.end());
  }
  return items;
}

}  // namespace

Setup::Setup(const Request& request)
    : Params(request),
      launch{parse_grid("grid", grid), parse_block("block", block), shared, {}, elements} {
  if (launch.grid.count() > most_grid_threads / launch.block.count())
    throw InputError("grid and block make over 2^31 threads");
  choose_kernel();
  if (const std::string reason = why_not_simulated(kernel); !reason.empty())
    throw InputError(reason + "; `reprise cost` can still bound the kernel");
  const auto layout = lay_out(kernel, shared);
  if (layout.shared_bytes > most_shared_bytes || layout.local_bytes > most_local_bytes)
    throw InputError(name + " has over 227 KiB of shared memory, or over 64 KiB of local arrays");
  take_arguments();
}

void Setup::choose_kernel() {
  LoweredSource lowered;
  if (source) {
    SourceRequest wanted{*source, split_list(includes), split_list(defines)};
    if (name.ends_with('>')) wanted.instances = {name};
    lowered = lower_source(wanted);
    users_files = lowered.files;
  } else {
    if (given(includes) || given(defines)) throw InputError("include and define need a source");
    // Kept lowered, so that they run on a machine without libclang.
    const Path folder = datasets_folder() / "kernel-cost";
    lowered = from_lines(read_file(folder / "paper.lowered", max_source_bytes));
    original = read_file(folder / "paper.cu", max_source_bytes);
  }
  const std::vector<LoweredKernel> found =
      name.empty() ? std::vector{lowered.kernels.front()} : kernels_named(lowered, name);
  if (found.size() > 1)
    throw InputError(fmt::format("kernel '{}' is ambiguous: it may be {} or {}", name,
                                 found[0].kernel.name, found[1].kernel.name));
  if (!found.front().refusal.empty()) throw InputError(found.front().refusal);
  kernel = found.front().kernel;
  resolve(name, kernel.name);
}

void Setup::take_arguments() {
  Parameters& typed = by_name();
  std::vector<std::string> known = names_of(parameters_of<Params>());
  known.pop_back();  // any_name
  for (const Argument& argument : kernel.arguments) {
    if (argument.element_bytes == 0) known.push_back(argument.name);
  }
  for (const std::string& key : typed.free_names()) {
    if (std::ranges::count(known, key) == 0)
      throw InputError(fmt::format("'{}' must be written {}", key,
                                   known[index_of_name("parameter", key, known)]));
  }
  for (const Argument& argument : kernel.arguments) {
    if (argument.element_bytes > 0) {
      launch.arguments.push_back(memory_bytes);
      const std::int64_t bytes = ArraySpec{DType::u8, {elements, argument.element_bytes}}.bytes();
      memory_bytes += (bytes + array_alignment - 1) / array_alignment * array_alignment;
      continue;
    }
    if (argument.name == "n")
      typed.suggest("n", std::to_string(launch.grid.count() * launch.block.count()));
    if (!typed.values().contains(argument.name) || !typed.has(argument.name))
      throw InputError(fmt::format("{} needs a value: add --set {}=...", name, argument.name));
    launch.arguments.push_back(
        parse_argument(argument, to_string(typed.values().at(argument.name))));
  }
  memory_bytes = std::max<std::int64_t>(memory_bytes, array_alignment);
}

}  // namespace reprise::harness::kernel_cost_adapter
