#include "harness/cli/output_files.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/containers.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/core/support/file_roles.hpp"

namespace reprise::harness {
namespace {

namespace fs = std::filesystem;

Path without_extension(Path path) {
  return path.replace_extension();
}

}  // namespace

OutputFiles::OutputFiles(Path folder) : folder_(std::move(folder)) {
  std::vector<Path> above;
  add_below({}, above);
  std::ranges::sort(results_);
}

// NOLINTNEXTLINE(misc-no-recursion)
void OutputFiles::add_below(const Path& relative, std::vector<Path>& above) {
  std::error_code error;
  const Path real = fs::canonical(folder_ / relative, error);
  if (std::ranges::count(above, real) > 0) return;  // A link to a folder that holds it.
  above.push_back(real);
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_ / relative, error)) {
    const Path name = relative / entry.path().filename();
    const bool is_hidden = name.filename().string().starts_with('.');
    std::error_code dangling;
    if (entry.is_directory(dangling)) {
      if (!is_hidden) add_below(name, above);
      continue;
    }
    if (entry.is_regular_file(dangling)) note_input(entry);
    if (format_named(name)) by_stem_.emplace(without_extension(name), name);
    if (!is_hidden && name.stem() != "seconds" && !entry.is_other(dangling))
      results_.push_back(name);
  }
  if (error)
    throw InputError(
        fmt::format("cannot list '{}': {}", (folder_ / relative).string(), error.message()));
  above.pop_back();
}

Path OutputFiles::find(const Path& name) const {
  if (std::error_code absent; fs::is_regular_file(folder_ / name, absent)) return folder_ / name;
  const std::size_t count = format_named(name) ? by_stem_.count(without_extension(name)) : 0;
  if (count == 1) return folder_ / by_stem_.find(without_extension(name))->second;
  throw InputError(fmt::format(
      "{} is missing from '{}'{}", (format_named(name) ? without_extension(name) : name).string(),
      folder_.string(), count == 0 ? "" : ", where several other files have its stem"));
}

}  // namespace reprise::harness
