// Compiled kernels, kept in memory and on disk.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include "gpu/jit/compiler.hpp"

namespace reprise::gpu {

// Any number of processes may share a folder, but one object serves one thread.
class KernelCache {
 public:
  enum class Origin { compiler, disk, memory };

  // If the folder is empty or cannot be written, only the memory is used.
  explicit KernelCache(std::filesystem::path folder = {}) : folder_(std::move(folder)) {}

  // REPRISE_CACHE, or else reprise/ in the user's cache folder.
  static std::filesystem::path usual_folder();
  // This thread's cache on that folder, so that a later run finds its kernels loaded. Once it holds
  // many, this call empties its memory; a module lasts while anything uses it.
  static KernelCache& of_this_thread();

  // Needs no GPU. A file that is damaged, or is not this user's alone, is compiled again.
  const std::string& cubin(const std::string& source, int architecture);
  // Loaded for the current device.
  std::shared_ptr<const Module> module(const std::string& source);

  Origin last_origin() const { return origin_; }

 private:
  struct Entry {
    std::string cubin;
    std::shared_ptr<const Module> module;
  };

  Entry& entry(const std::string& source, int architecture);

  std::filesystem::path folder_;
  std::map<std::string, Entry> entries_;
  Origin origin_ = Origin::compiler;
};

}  // namespace reprise::gpu
