#include "gpu/jit/cache.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/sha.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <random>

namespace reprise::gpu {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t max_file_bytes = 1 << 28;
constexpr std::size_t most_kept_entries = 64;

std::string digest_of(const std::string& bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

File open_file(const fs::path& path, int flags, const char* mode) {
  const int descriptor = open(path.c_str(), flags | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
  return {descriptor < 0 ? nullptr : fdopen(descriptor, mode), std::fclose};
}

// A file holds the digest of its key and cubin, and then the cubin. Anyone can work that digest
// out, so a file that another user owns or can write would let them run their code as ours.
std::optional<std::string> read_entry(const fs::path& folder, const std::string& key) {
  const File file = open_file(folder / key, O_RDONLY, "rb");
  struct stat facts{};
  if (!file || fstat(fileno(file.get()), &facts) != 0 || !S_ISREG(facts.st_mode) ||
      facts.st_uid != geteuid() || (facts.st_mode & (S_IWGRP | S_IWOTH)) != 0 ||
      facts.st_size <= std::ssize(key) || facts.st_size > max_file_bytes)
    return std::nullopt;
  std::string bytes(facts.st_size, '\0');
  if (std::fread(bytes.data(), bytes.size(), 1, file.get()) != 1) return std::nullopt;
  std::string cubin = bytes.substr(key.size());
  if (!bytes.starts_with(digest_of(key + cubin))) return std::nullopt;
  return cubin;
}

// A rename is atomic, so a reader sees a whole file or none. A failure costs only a later compile.
void write_entry(const fs::path& folder, const std::string& key, const std::string& cubin) {
  std::error_code failed;
  if (fs::create_directories(folder, failed)) fs::permissions(folder, fs::perms::owner_all, failed);
  const fs::path draft = folder / fmt::format("{}.{:08x}", key, std::random_device()());
  const File file = open_file(draft, O_WRONLY | O_CREAT | O_EXCL, "wb");
  if (!file) return;
  const std::string bytes = digest_of(key + cubin) + cubin;
  if (std::fwrite(bytes.data(), bytes.size(), 1, file.get()) == 1 && std::fflush(file.get()) == 0)
    fs::rename(draft, folder / key, failed);
  fs::remove(draft, failed);
}

}  // namespace

fs::path KernelCache::usual_folder() {
  if (const char* own = std::getenv("REPRISE_CACHE")) return own;
  const char* caches = std::getenv("XDG_CACHE_HOME");
  if (caches != nullptr && *caches != '\0') return fs::path(caches) / "reprise";
  const char* home = std::getenv("HOME");
  return home == nullptr ? fs::path() : fs::path(home) / ".cache" / "reprise";
}

KernelCache& KernelCache::of_this_thread() {
  thread_local KernelCache cache;
  const fs::path folder = usual_folder();
  if (cache.folder_ != folder || cache.entries_.size() >= most_kept_entries)
    cache = KernelCache(folder);
  return cache;
}

KernelCache::Entry& KernelCache::entry(const std::string& source, int architecture) {
  const std::string key = digest_of(compiler_identity(architecture) + '\n' + source);
  origin_ = Origin::memory;
  if (entries_.contains(key)) return entries_.at(key);

  std::optional<std::string> cubin = folder_.empty() ? std::nullopt : read_entry(folder_, key);
  origin_ = cubin ? Origin::disk : Origin::compiler;
  if (!cubin) {
    cubin = compile_cubin(source, architecture);
    if (!folder_.empty()) write_entry(folder_, key, *cubin);
  }
  return entries_[key] = {std::move(*cubin)};
}

const std::string& KernelCache::cubin(const std::string& source, int architecture) {
  return entry(source, architecture).cubin;
}

std::shared_ptr<const Module> KernelCache::module(const std::string& source) {
  Entry& found = entry(source, device_architecture());
  if (!found.module) found.module = std::make_shared<Module>(found.cubin);
  return found.module;
}

}  // namespace reprise::gpu
