#include "harness/runner/cases/workloads.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <set>
#include <sstream>

#include "harness/core/arrays/hash.hpp"
#include "harness/core/support/build_info.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/core/support/installation.hpp"

namespace reprise::harness {
namespace {

Path built_module(const std::string& name) {
  return "harness/workloads/" + name + ".so";
}

}  // namespace

Workloads::Workloads(std::vector<Path> more, Amend amend)
    : names_(build_info().workloads), amend_(std::move(amend)) {
  const char* listed = std::getenv("REPRISE_WORKLOADS");
  std::istringstream folders(listed != nullptr ? listed : "");
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (!folder.empty()) more.emplace_back(folder);
  }
  for (const Path& folder : more) add_folder(folder);
}

Workloads::Workloads(const Workload& only) : names_{only.name}, loaded_{{only.name, only}} {}

void Workloads::add_folder(const Path& folder) {
  std::error_code unreadable;
  const std::filesystem::directory_iterator entries(folder, unreadable);
  if (unreadable) {
    throw InputError(fmt::format("REPRISE_WORKLOADS: cannot read the folder '{}': {}",
                                 folder.string(), unreadable.message()));
  }
  for (const Path& file : std::set<Path>(begin(entries), end(entries))) {
    if (file.extension() != ".so") continue;
    const std::string name = file.stem();
    const Path module = std::filesystem::weakly_canonical(file);
    if (users_modules_.contains(name) && users_modules_[name] == module) continue;
    if (std::ranges::any_of(names_, std::bind_front(same_name, name))) {
      throw InputError(fmt::format("{}: there is a workload named {} already: rename the file",
                                   file.string(), name));
    }
    names_.push_back(name);
    users_modules_[name] = module;
  }
}

const Workload& Workloads::find(std::string_view name) const {
  const std::string& own = names_[index_of_name("workload", name, names_)];
  if (!loaded_.contains(own)) loaded_.emplace(own, load(own));
  return loaded_.at(own);
}

void Workloads::expect(const std::vector<std::string>& names) const {
  std::vector<Path> parts;
  for (const std::string& name : names) {
    if (!users_modules_.contains(name)) parts.push_back(built_module(name));
  }
  build_missing_parts(parts);
}

Workload Workloads::load(const std::string& name) const {
  expect({name});
  const bool is_users = users_modules_.contains(name);
  const Path file = is_users ? users_modules_.at(name) : part_path(built_module(name));
  const Module module(file);
  const auto define = module.find<decltype(reprise_define)>("reprise_define");
  if (define == nullptr)
    throw InputError(file.string() + " is no workload: it does not define reprise_define");
  const auto interface = module.find<decltype(reprise_interface)>("reprise_interface");
  if (interface == nullptr || interface() != reprise_interface())
    throw EnvironmentError(file.string() + " was built for another release: build it again");
  Workload workload{.name = name, .is_users = is_users};
  define(workload);
  if (const auto define_gpu = module.find<decltype(reprise_define_gpu)>("reprise_define_gpu"))
    define_gpu(workload);
  if (!workload.prepare || workload.implementations.empty() ||
      workload.implementations.front().role != Role::reference) {
    throw InputError(file.string() +
                     ": a workload needs its cases, and a reference as its first implementation");
  }
  workload.datasets = (is_users ? file.parent_path() / "datasets" : datasets_folder()) / name;
  workload.source_hash = is_users ? hash_file(file) : build_info().source_hashes.at(name);
  if (amend_) amend_(workload);
  return workload;
}

}  // namespace reprise::harness
