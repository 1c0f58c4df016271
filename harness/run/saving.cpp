#include "harness/run/saving.hpp"

#include <algorithm>
#include <set>

#include "harness/arrays/array_file.hpp"
#include "harness/arrays/picture.hpp"

namespace reprise::harness {
namespace {

constexpr std::size_t max_kept_picture_bytes = 8 << 20;

// A shorter series in a subfolder, such as frames/slice_0002.png, replaces all of an earlier one.
void remove_rest_of_series(const Path& folder, const std::map<std::string, std::string>& files) {
  const auto series_of = [](const Path& path) {
    std::string name = path.filename();
    std::ranges::replace_if(name, [](char letter) { return letter >= '0' && letter <= '9'; }, '0');
    return name;
  };
  std::map<Path, std::set<std::string>> series;
  for (const auto& [name, contents] : files) {
    if (const Path path = name; path.has_parent_path())
      series[path.parent_path()].insert(series_of(path));
  }
  for (const auto& [subfolder, names] : series) {
    std::error_code absent;
    for (const Path& path : std::filesystem::directory_iterator(folder / subfolder, absent)) {
      if (names.contains(series_of(path)) && !files.contains(subfolder / path.filename()))
        std::filesystem::remove(path);
    }
  }
}

}  // namespace

std::map<std::string, std::string> save_outputs(const Path& folder, const Arrays& outputs,
                                                const std::map<std::string, std::string>& tables) {
  make_folder(folder);
  for (const auto& [name, array] : outputs) write_npy(folder / (name + ".npy"), array);
  remove_rest_of_series(folder, tables);
  std::map<std::string, std::string> pictures;
  for (const auto& [name, contents] : tables) {
    make_folder((folder / name).parent_path());
    write_atomically(folder / name, {contents});
    if (name.ends_with(".png") && !Path(name).has_parent_path() &&
        contents.size() <= max_kept_picture_bytes) {
      pictures[name] = to_base64(contents);
    }
  }
  return pictures;
}

}  // namespace reprise::harness
