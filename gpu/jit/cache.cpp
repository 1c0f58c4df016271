#include "gpu/jit/cache.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/sha.h>

#include <array>
#include <cstdlib>
#include <fstream>
#include <optional>
#include <random>

namespace reprise::gpu {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t max_file_bytes = 1 << 28;

std::string digest_of(const std::string& bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

// A file holds the digest of its key and cubin, and then the cubin.
std::optional<std::string> read_entry(const fs::path& folder, const std::string& key) {
  std::error_code absent;
  const std::uintmax_t size = fs::file_size(folder / key, absent);
  if (absent || size <= key.size() || size > max_file_bytes) return std::nullopt;
  std::string bytes(size, '\0');
  std::ifstream(folder / key, std::ios::binary).read(bytes.data(), std::ssize(bytes));
  std::string cubin = bytes.substr(key.size());
  if (!bytes.starts_with(digest_of(key + cubin))) return std::nullopt;
  return cubin;
}

// A rename is atomic, so a reader sees a whole file or none. A failure costs only a later compile.
void write_entry(const fs::path& folder, const std::string& key, const std::string& cubin) {
  std::error_code failed;
  fs::create_directories(folder, failed);
  const fs::path draft = folder / fmt::format("{}.{:08x}", key, std::random_device()());
  std::ofstream file(draft, std::ios::binary);
  file << digest_of(key + cubin) << cubin;
  file.close();
  if (file) fs::rename(draft, folder / key, failed);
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
