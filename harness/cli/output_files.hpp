// The files of two runs, and which belong together.
#pragma once

#include <map>
#include <vector>

#include "harness/core/support/files.hpp"

namespace reprise::harness {

class OutputFiles {
 public:
  // At any depth, and through links. Each file is noted as an input. Throws InputError.
  explicit OutputFiles(Path folder);

  // Relative to the folder. Hidden files and a program's own time are no results.
  const std::vector<Path>& results() const { return results_; }
  // The file of that name or else, in any format, the one of that stem. Throws InputError.
  Path find(const Path& name) const;

 private:
  void add_below(const Path& relative, std::vector<Path>& above);

  Path folder_;
  std::vector<Path> results_;
  std::multimap<Path, Path> by_stem_;
};

}  // namespace reprise::harness
