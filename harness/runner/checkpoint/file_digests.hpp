// The files that a finished case rests on, so that it is run again once one of them changes.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "harness/core/support/descriptor.hpp"
#include "harness/runner/cases/prepared_case.hpp"

namespace reprise::harness {

using FileDigests = std::map<std::string, std::string>;  // By path.

// Whether `stored` has all the files that the case names, and each of its files is as it was.
bool still_holds(const FileDigests& stored, const PreparedCase& prepared);

// Lives while a case runs. A port also reads files that its command does not name, such as modules,
// libraries and settings. So the sources around it count, and the folders there are watched for
// what is opened.
class FileWatch {
 public:
  FileWatch(const PreparedCase& prepared, const Path& unwatched_folder);

  // Empty if it may have missed some.
  std::optional<FileDigests> finish() const;

 private:
  void watch_folders(const PreparedCase& prepared, const Path& unwatched_folder);

  FileDigests named_;
  std::optional<Descriptor> events_;
  std::map<int, Path> folders_;  // By the number of their watch.
  bool is_blind_ = false;
};

}  // namespace reprise::harness
