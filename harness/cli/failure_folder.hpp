// Where `validate` leaves the files of a failure.
#pragma once

#include <fmt/format.h>

#include <string>

#include "harness/core/support/errors.hpp"
#include "harness/core/support/files.hpp"

namespace reprise::harness {

class FailureFolder {
 public:
  // If `wanted` is empty, a new one here. Throws InputError.
  explicit FailureFolder(const std::string& wanted) : path_(wanted) {
    namespace fs = std::filesystem;
    if (fs::exists(path_) && !(fs::is_directory(path_) && fs::is_empty(path_)))
      throw InputError(
          fmt::format("--keep needs a new or empty folder, and '{}' is neither", wanted));
  }

  // It is made when it is first needed.
  const Path& path() {
    for (int copy = 1; path_.empty(); ++copy) {
      const Path free = fmt::format("reprise-failure-{}", copy);
      if (!std::filesystem::exists(free)) path_ = free;
    }
    make_folder(path_);
    return path_;
  }

 private:
  Path path_;
};

}  // namespace reprise::harness
