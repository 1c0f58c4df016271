// The workloads that a command can name. Each is a module, which is loaded when it is first found.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "harness/core/support/files.hpp"
#include "harness/core/workload/workload.hpp"

namespace reprise::harness {

class Workloads {
 public:
  using Amend = std::function<void(Workload&)>;

  // This build's, and each NAME.so in the folders that REPRISE_WORKLOADS lists and in `more`.
  // `amend` is shown each as it is loaded. Throws InputError for two of one name.
  explicit Workloads(std::vector<Path> more = {}, Amend amend = nullptr);
  // Of one that is loaded already.
  explicit Workloads(const Workload& only);

  const std::vector<std::string>& names() const { return names_; }
  // Throws InputError, with a suggestion, for a name that is not there.
  const Workload& find(std::string_view name) const;
  // Before many are found, so that a checkout builds them side by side.
  void expect(const std::vector<std::string>& names) const;

 private:
  void add_folder(const Path& folder);
  Workload load(const std::string& name) const;

  std::vector<std::string> names_;
  std::map<std::string, Path> users_modules_;
  Amend amend_;
  mutable std::map<std::string, Workload> loaded_;
};

}  // namespace reprise::harness
