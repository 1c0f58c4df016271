#include "harness/core/support/save_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>

#include "harness/core/support/errors.hpp"
#include "harness/core/support/file_roles.hpp"

namespace reprise::harness {
namespace {

namespace fs = std::filesystem;

// Lists the files that are ours to replace, one to a line.
constexpr auto list_file = ".reprise-saved";

int open_folder(const Path& folder) {
  make_folder(folder);
  require_writable(folder / list_file);
  return open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

}  // namespace

SaveFolder::SaveFolder(const Path& folder, const std::vector<std::string>& subfolders)
    : folder_(folder), subfolders_(subfolders), lock_(open_folder(folder)) {
  if (!lock_.try_lock())
    throw InputError(fmt::format("another process is saving in '{}'", folder.string()));
  for (const Path& name : saved()) require_no_input_in(folder_ / name);
  for (const std::string& name : subfolders) require_no_input_in(folder_ / name);
  require_no_input_in(draft());
}

void SaveFolder::begin() const {
  fs::remove_all(draft());
}

SaveFolder::Names SaveFolder::saved() const {
  Names names;
  std::ifstream file(folder_ / list_file);
  for (std::string line; std::getline(file, line);) {
    const Path name = Path(line).lexically_normal();
    if (name.is_relative() && fs::is_regular_file(folder_ / name) && *name.begin() != "..")
      names.insert(name);
  }
  return names;
}

SaveFolder::Names SaveFolder::drafted() const {
  Names names;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(draft(), absent)) {
    if (entry.is_regular_file()) names.insert(entry.path().lexically_relative(draft()));
  }
  return names;
}

void SaveFolder::list(const Names& names) const {
  std::string text;
  for (const Path& name : names) text += name.string() + "\n";
  write_atomically(folder_ / list_file, {text});
}

// Such files are the user's, or were saved by release 1.0, which kept no list and always an array.
void SaveFolder::set_aside_unlisted(const Names& names) const {
  const Names ours = saved();
  for (const std::string& name : ours.empty() ? subfolders_ : std::vector<std::string>()) {
    std::error_code absent;
    const fs::directory_iterator files(folder_ / name, absent);
    if (std::any_of(fs::begin(files), fs::end(files),
                    [](const Path& file) { return file.extension() == ".npy"; }))
      fs::rename(folder_ / name, name_for_earlier(folder_ / name));
  }
  for (const Path& name : names) {
    if (!ours.contains(name) && fs::exists(folder_ / name))
      fs::rename(folder_ / name, name_for_earlier(folder_ / name));
  }
}

void SaveFolder::accept() const {
  const Names fresh = drafted();
  if (fresh.empty()) return;
  set_aside_unlisted(fresh);
  Names all = saved();
  all.insert(fresh.begin(), fresh.end());
  list(all);  // A kill in what follows must leave no file of ours unlisted.
  for (const Path& name : all) {
    if (fresh.contains(name)) {
      make_folder((folder_ / name).parent_path());
      fs::rename(draft() / name, folder_ / name);
      continue;
    }
    std::error_code not_empty;
    for (Path gone = name; !gone.empty() && fs::remove(folder_ / gone, not_empty);)
      gone = gone.parent_path();
  }
  list(fresh);
  fs::remove_all(draft());
}

bool SaveFolder::hold_back() const {
  const Names fresh = drafted();
  const auto is_taken = [&](const Path& name) { return fs::exists(folder_ / name); };
  if (!saved().empty() || std::ranges::any_of(fresh, is_taken)) return !fresh.empty();
  accept();
  return false;
}

}  // namespace reprise::harness
