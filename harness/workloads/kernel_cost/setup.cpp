#include "harness/workloads/kernel_cost/setup.hpp"

#include <fmt/format.h>

#include <cstring>
#include <random>
#include <ranges>

#include "harness/core/support/errors.hpp"
#include "harness/core/support/installation.hpp"
#include "harness/workloads/kernel_cost/extent.hpp"
#include "harness/workloads/kernel_cost/source.hpp"
#include "reference/kernel_cost/lanes.hpp"

namespace reprise::harness::kernel_cost_adapter {
namespace {

using namespace kernel_cost;

constexpr std::int64_t most_shared_bytes = 227 << 10;
constexpr std::int64_t most_local_bytes = 64 << 10;
constexpr std::int64_t most_threads = std::int64_t{1} << 31;

std::vector<std::string> split_list(const Parameters& parameters, const std::string& name) {
  std::vector<std::string> items;
  if (!parameters.has(name)) return items;
  for (const auto item : std::views::split(parameters.text(name), ';')) {
    if (!item.empty()) items.emplace_back(item.begin(), item.end());
  }
  return items;
}

}  // namespace

std::vector<Parameter> declared_parameters() {
  const auto text = [](const char* name, const char* value, const char* help) {
    return Parameter{.name = name, .default_value = value, .help = help};
  };
  return {
      {.name = "source",
       .type = ParameterType::file,
       .help = "A CUDA file. Unset: our versions of the paper's kernels"},
      text("kernel", "", "Its name. Unset: the first in the file"),
      text("include", "", "Folders of headers, with ; between them"),
      text("define", "", "Macros, as in TILE=16;FAST"),
      text("block", "256", "Threads in a block, as in 256 or 32x32"),
      text("grid", "4", "Blocks, written likewise"),
      integer_parameter("shared", "0", 0, most_shared_bytes, "Bytes of dynamic shared memory"),
      integer_parameter("elements", "65536", 1, 1e11, "Of each array that the kernel is given"),
      integer_parameter("data_limit", "4", 1, 1e9,
                        "The arrays hold random whole numbers under this"),
      integer_parameter("latency", "100", 0, 1e6, "Steps that a global access adds to the span"),
      integer_parameter("step_limit", "1e8", 1, 1e13,
                        "Statements that the simulator gives a block"),
      text(any_name, "", "A scalar parameter of the kernel. `n` defaults to the number of threads"),
  };
}

Setup::Setup(Parameters& parameters, std::uint64_t case_seed)
    : launch{parse_grid("grid", parameters.text("grid")),
             parse_block("block", parameters.text("block")),
             parameters.integer("shared"),
             {},
             parameters.integer("elements")},
      options{parameters.integer("step_limit"), parameters.integer("latency")},
      data_limit(parameters.integer("data_limit")),
      seed(case_seed) {
  if (launch.grid.count() > most_threads / launch.block.count())
    throw InputError("grid and block make over 2^31 threads");
  choose_kernel(parameters);
  parameters.resolve("kernel", kernel.name);
  if (const std::string reason = why_not_simulated(kernel); !reason.empty())
    throw InputError(reason + "; `reprise cost` can still bound the kernel");
  const auto layout = lay_out(kernel, launch.dynamic_shared_bytes);
  if (layout.shared_bytes > most_shared_bytes || layout.local_bytes > most_local_bytes)
    throw InputError(kernel.name +
                     " has over 227 KiB of shared memory, or over 64 KiB of local arrays");
  take_arguments(parameters);
}

void Setup::choose_kernel(const Parameters& parameters) {
  LoweredSource source;
  const std::string name = parameters.has("kernel") ? parameters.text("kernel") : "";
  if (parameters.has("source")) {
    SourceRequest request{parameters.text("source"), split_list(parameters, "include"),
                          split_list(parameters, "define")};
    if (name.ends_with('>')) request.instances = {name};
    source = lower_source(request);
    users_files = source.files;
  } else {
    if (parameters.given("include") || parameters.given("define"))
      throw InputError("include and define need a source");
    // Kept lowered, so that they run on a machine without libclang.
    const Path folder = datasets_folder() / "kernel-cost";
    source = from_lines(read_file(folder / "paper.lowered", max_source_bytes));
    original = read_file(folder / "paper.cu", max_source_bytes);
  }
  const std::vector<LoweredKernel> named =
      name.empty() ? std::vector{source.kernels.front()} : kernels_named(source, name);
  if (named.size() > 1)
    throw InputError(fmt::format("kernel '{}' is ambiguous: it may be {} or {}", name,
                                 named[0].kernel.name, named[1].kernel.name));
  if (!named.front().refusal.empty()) throw InputError(named.front().refusal);
  kernel = named.front().kernel;
}

void Setup::take_arguments(Parameters& parameters) {
  std::vector<std::string> scalars;
  for (const Argument& argument : kernel.arguments) {
    if (argument.element_bytes == 0) scalars.push_back(argument.name);
  }
  for (const std::string& name : parameters.free_names()) {
    if (std::ranges::count(scalars, name) > 0) continue;
    std::vector<std::string> known = names_of(declared_parameters());
    known.pop_back();
    known.insert(known.end(), scalars.begin(), scalars.end());
    throw InputError(fmt::format("'{}' must be written {}", name,
                                 known[index_of_name("parameter", name, known)]));
  }
  for (const Argument& argument : kernel.arguments) {
    if (argument.element_bytes > 0) {
      launch.arguments.push_back(memory_bytes);
      const std::int64_t bytes =
          ArraySpec{DType::u8, {launch.elements, argument.element_bytes}}.bytes();
      memory_bytes += (bytes + array_alignment - 1) / array_alignment * array_alignment;
      continue;
    }
    if (argument.name == "n")
      parameters.suggest("n", std::to_string(launch.grid.count() * launch.block.count()));
    if (!parameters.values().contains(argument.name) || !parameters.has(argument.name))
      throw InputError(
          fmt::format("{} needs a value: add --set {}=...", kernel.name, argument.name));
    launch.arguments.push_back(
        parse_argument(argument, to_string(parameters.values().at(argument.name))));
  }
  memory_bytes = std::max<std::int64_t>(memory_bytes, array_alignment);
}

// Small whole numbers add up exactly in any order, and are safe as indices.
Array Setup::make_memory() const {
  const Array memory(memory_spec());
  std::memset(memory.data(), 0, memory_bytes);
  std::mt19937_64 random(seed);
  for (std::size_t i = 0; i < kernel.arguments.size(); ++i) {
    const Type type = kernel.arguments[i].element;
    const std::int64_t limit = type == Type::boolean ? 2 : data_limit;
    for (std::int64_t at = 0;
         at + bytes_of(type) <= launch.elements * kernel.arguments[i].element_bytes;
         at += bytes_of(type)) {
      const std::uint64_t bits = bits_of(type, static_cast<double>(random() % limit));
      std::memcpy(memory.data() + launch.arguments[i] + at, &bits, bytes_of(type));
    }
  }
  return memory;
}

const ByMetric<std::optional<double>>& Setup::bounds() const {
  if (bounds_) return *bounds_;
  std::map<std::string, std::int64_t> values;
  for (std::size_t i = 0; i < kernel.arguments.size(); ++i)
    values[kernel.arguments[i].name] = launch.arguments[i];
  for (int axis = 0; axis < 3; ++axis) values[grid_names[axis]] = launch.grid.along(axis);
  const Bounds symbolic = infer_bounds(kernel, {launch.block});
  bounds_.emplace();
  for (const Metric metric : metrics) {
    const std::optional<Formula>& formula = symbolic.per_warp(metric).formula;
    const auto value = formula
                           ? formula->at([&](const std::string& name) { return values.at(name); })
                           : std::nullopt;
    if (value) (*bounds_)(metric) = static_cast<double>(*value);
  }
  return *bounds_;
}

void run_simulator(const Setup& setup, const Bindings& bindings, const Progress& progress) {
  const std::span memory(data_of<std::byte>(bindings.outputs, "memory_after"), setup.memory_bytes);
  std::memcpy(memory.data(), bindings.inputs.at("memory").data, memory.size());
  auto* counts = data_of<Costs>(bindings.outputs, "counts");
  auto* spans = data_of<std::int64_t>(bindings.outputs, "span");
  try {
    for (std::int64_t i = 0; i < bindings.units.size(); ++i) {
      const std::int64_t block = bindings.units[i];
      const BlockCosts costs = simulate(setup.kernel, setup.launch, block, memory, setup.options);
      std::ranges::copy(costs.warps, counts + block * setup.launch.block.warps());
      spans[block] = costs.span;
      progress(static_cast<double>(i + 1) / static_cast<double>(bindings.units.size()));
    }
  } catch (const KernelFault& fault) {
    throw InputError(fault.what());
  }
}

}  // namespace reprise::harness::kernel_cost_adapter
