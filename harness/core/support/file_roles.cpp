#include "harness/core/support/file_roles.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "harness/core/support/errors.hpp"
#include "harness/core/support/text.hpp"

namespace reprise::harness {
namespace {

namespace fs = std::filesystem;

struct Roles {
  std::mutex mutex;
  std::uint64_t notes = 0;
  std::map<Path, std::uint64_t> inputs;  // With the number of each one's last note.
  std::vector<Path> outputs;
};

Roles& roles() {
  static Roles all;
  return all;
}

Path resolved(const Path& path) {
  std::error_code unreadable;
  return fs::weakly_canonical(fs::absolute(path, unreadable), unreadable);
}

void require_distinct(const Path& input, const Path& output) {
  std::error_code absent;
  const Path place = resolved(output);
  if (fs::equivalent(input, output, absent) || (!place.empty() && resolved(input) == place))
    throw InputError(fmt::format("the output would overwrite the input '{}'", input.string()));
}

}  // namespace

void note_input(const Path& path) {
  const std::scoped_lock lock(roles().mutex);
  for (const Path& output : roles().outputs) require_distinct(path, output);
  roles().inputs[path] = ++roles().notes;
}

void forget_input(const Path& path) {
  const std::scoped_lock lock(roles().mutex);
  roles().inputs.erase(path);
}

void claim_output(const Path& path) {
  require_writable(path);
  if (fs::is_other(path)) return;
  const std::scoped_lock lock(roles().mutex);
  for (const auto& [input, note] : roles().inputs) require_distinct(input, path);
  roles().outputs.push_back(path);
}

void claim_json_output(const Path& path, std::string_view schema) {
  claim_output(path);
  if (!fs::is_regular_file(path) || same_name(path.extension().string(), ".json")) return;
  const std::string start = start_of(path);
  if (start.empty() || start.find(schema) != std::string::npos) return;
  throw InputError(
      fmt::format("the output would overwrite '{}', which is a file of another kind: remove it, or "
                  "choose another name",
                  path.string()));
}

void require_no_input_in(const Path& folder) {
  const Path place = resolved(folder);
  const std::scoped_lock lock(roles().mutex);
  for (const auto& [input, note] : roles().inputs) {
    const Path file = resolved(input);
    if (place.empty() || std::ranges::mismatch(place, file).in1 != place.end()) continue;
    throw InputError(
        fmt::format("saving would replace the input '{}': save to another folder", input.string()));
  }
}

InputLog::InputLog() {
  const std::scoped_lock lock(roles().mutex);
  start_ = roles().notes;
}

std::vector<Path> InputLog::files() const {
  const std::scoped_lock lock(roles().mutex);
  std::vector<Path> found;
  for (const auto& [input, note] : roles().inputs) {
    if (note > start_) found.push_back(input);
  }
  return found;
}

}  // namespace reprise::harness
