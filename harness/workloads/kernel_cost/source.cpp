#include "harness/workloads/kernel_cost/source.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "harness/core/support/errors.hpp"
#include "harness/core/support/file_roles.hpp"
#include "harness/core/support/files.hpp"
#include "harness/core/support/installation.hpp"
#include "harness/core/support/process.hpp"
#include "harness/core/support/text.hpp"

namespace reprise::harness {
namespace {

Path lowering_program() {
  const Path part = "tools/cost/reprise-lower";
  build_missing_parts({part});
  return part_path(part);
}

std::string without_spaces(std::string name) {
  std::erase(name, ' ');
  return name;
}

}  // namespace

bool can_read_source() {
  return std::filesystem::exists(lowering_program());
}

LoweredSource lower_source(const SourceRequest& request) {
  if (!can_read_source())
    throw EnvironmentError(
        "reading CUDA source needs reprise-lower, which this build lacks: install libclang-19-dev "
        "and build again");
  if (read_file(request.file, max_source_bytes).find('\0') != std::string::npos)
    throw InputError(request.file + " is not text in UTF-8");
  std::string lines;
  ChildJob job{.program = lowering_program(),
               .arguments = {"reprise-lower"},
               .line_descriptor = STDOUT_FILENO,
               .on_line = [&](std::string_view line) { lines.append(line) += '\n'; },
               .time_limit = request.seconds};
  for (const std::string& folder : request.includes) {
    if (!std::filesystem::is_directory(folder))
      throw InputError(fmt::format("-I {}: there is no such folder", folder));
    job.arguments.push_back("--include=" + folder);
  }
  for (const std::string& macro : request.defines) job.arguments.push_back("--define=" + macro);
  for (const std::string& instance : request.instances)
    job.arguments.push_back("--instance=" + instance);
  job.arguments.push_back(request.file.starts_with('-') ? "./" + request.file : request.file);
  const ChildEnd end = run_child(job, Interrupts());
  if (end.kind == ChildEnd::Kind::interrupted) std::raise(end.code);
  if (end.kind == ChildEnd::Kind::timed_out)
    throw InputError(fmt::format("{} is not parsed after {:g} s, the time limit", request.file,
                                 request.seconds));
  if (end.kind != ChildEnd::Kind::exited || end.code != 0)
    throw InputError(request.file + ": the compiler gave up on it; it may be nested too deeply");
  LoweredSource source = from_lines(lines);
  std::ranges::for_each(source.files, note_input);
  if (source.kernels.empty()) {
    throw InputError(fmt::format(
        "{} has no __global__ function{}", request.file,
        source.errors.empty() ? "" : ", and does not compile: " + source.errors.front()));
  }
  return source;
}

std::vector<LoweredKernel> kernels_named(const LoweredSource& source, const std::string& name) {
  const std::string wanted = without_spaces(name);
  std::vector<LoweredKernel> found;
  std::vector<std::string> names;
  for (const LoweredKernel& one : source.kernels) {
    names.push_back(one.kernel.name);
    const std::string own = "::" + without_spaces(one.kernel.name);
    if (own.ends_with("::" + wanted) || own.substr(0, own.find('<')).ends_with("::" + wanted))
      found.push_back(one);
  }
  if (found.empty()) found.push_back(source.kernels[index_of_name("kernel", name, names)]);
  return found;
}

}  // namespace reprise::harness
