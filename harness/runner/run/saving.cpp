#include "harness/runner/run/saving.hpp"

#include "harness/core/arrays/array_file.hpp"
#include "harness/core/arrays/picture.hpp"

namespace reprise::harness {
namespace {

constexpr std::size_t max_kept_picture_bytes = 8 << 20;

}  // namespace

std::map<std::string, std::string> save_outputs(const Path& folder, const Arrays& outputs,
                                                const std::map<std::string, std::string>& tables) {
  make_folder(folder);
  for (const auto& [name, array] : outputs) write_npy(folder / (name + ".npy"), array);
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
