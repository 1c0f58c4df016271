#include "harness/support/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <iterator>
#include <random>
#include <system_error>

#include "harness/support/descriptor.hpp"
#include "harness/support/errors.hpp"
#include "harness/support/text.hpp"

namespace reprise::harness {
namespace {

namespace fs = std::filesystem;

// Runs `action`, and turns a system error into a message that says what could not be done.
template <class Action>
auto attempt(std::string_view verb, const Path& path, const Action& action) {
  try {
    return action();
  } catch (const std::system_error& error) {
    throw InputError(
        fmt::format("cannot {} '{}': {}", verb, path.string(), error.code().message()));
  }
}

// A new file beside its destination, so that the rename stays within one file system.
class Draft {
 public:
  explicit Draft(const Path& destination)
      : destination_(fs::weakly_canonical(fs::absolute(destination))),
        path_(destination_.parent_path() / fmt::format(".reprise-{:08x}", std::random_device()())),
        file_(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) {}
  ~Draft() { unlink(path_.c_str()); }

  int descriptor() const { return file_.get(); }

  void commit() {
    if (fs::exists(destination_)) fs::permissions(path_, fs::status(destination_).permissions());
    check_errno(fsync(file_.get()));
    fs::rename(path_, destination_);
  }

 private:
  Path destination_;
  Path path_;
  Descriptor file_;
};

}  // namespace

std::ifstream open_input(const Path& path) {
  return attempt("read", path, [&] {
    check_errno(access(path.c_str(), R_OK));
    if (!fs::is_regular_file(path)) {
      throw InputError(fmt::format("cannot read '{}': it is {}", path.string(),
                                   fs::is_directory(path) ? "a directory" : "not a regular file"));
    }
    return std::ifstream(path, std::ios::binary);
  });
}

std::string read_file(const Path& path, std::uintmax_t max_bytes) {
  std::ifstream file = open_input(path);
  const std::uintmax_t size = fs::file_size(path);
  if (size > max_bytes) {
    throw InputError(fmt::format("'{}' is over the limit of {} bytes", path.string(), max_bytes));
  }
  std::string text;
  text.reserve(size);
  std::copy(std::istreambuf_iterator<char>(file), {}, std::back_inserter(text));
  return text;
}

std::vector<Path> json_files_in(const std::vector<std::string>& places) {
  std::vector<Path> files;
  for (const std::string& place : places) {
    if (std::error_code unreadable; !fs::is_directory(place, unreadable)) {
      files.emplace_back(place);
      continue;
    }
    const std::ptrdiff_t known = std::ssize(files);
    attempt("read", place, [&] {
      for (const fs::directory_entry& entry : fs::recursive_directory_iterator(place)) {
        if (same_name(entry.path().extension().string(), ".json")) files.push_back(entry);
        if (files.size() <= max_listed_files) continue;
        throw InputError(fmt::format("'{}' holds over {} .json files", place, max_listed_files));
      }
    });
    if (std::ssize(files) == known)
      throw InputError(fmt::format("'{}' holds no .json file", place));
    std::sort(files.begin() + known, files.end(),
              [](const Path& a, const Path& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
  }
  return files;
}

void require_writable(const Path& path) {
  attempt("write", path, [&] {
    if (fs::is_directory(path) || !path.has_filename()) {
      throw std::system_error(EISDIR, std::generic_category());
    }
    if (fs::exists(path)) check_errno(access(path.c_str(), W_OK));
    if (!fs::is_other(path)) const Draft trial(path);
  });
}

void stream_atomically(const Path& path, const std::function<void(const Append&)>& produce) {
  attempt("write", path, [&] {
    if (fs::is_other(path)) {
      const Descriptor device(open(path.c_str(), O_WRONLY | O_CLOEXEC));
      return produce(std::bind_front(write_all, device.get()));
    }
    Draft draft(path);
    produce(std::bind_front(write_all, draft.descriptor()));
    draft.commit();
  });
}

void write_atomically(const Path& path, std::initializer_list<std::string_view> parts) {
  stream_atomically(path, [&](const Append& append) { std::ranges::for_each(parts, append); });
}

void make_folder(const Path& path) {
  attempt("create the folder", path, [&] { fs::create_directories(path); });
}

TemporaryFolder::TemporaryFolder(const Path& parent) {
  std::string pattern = std::filesystem::absolute(parent) / "reprise-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) {
    throw InputError(
        fmt::format("cannot make a folder in '{}': {}", parent.string(), std::strerror(errno)));
  }
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code in_use;
  std::filesystem::remove_all(path_, in_use);
}

}  // namespace reprise::harness
