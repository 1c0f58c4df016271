#include "harness/core/support/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <iostream>
#include <iterator>
#include <random>
#include <system_error>

#include "harness/core/support/descriptor.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/core/support/file_roles.hpp"
#include "harness/core/support/text.hpp"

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

// A new file beside its destination, so that the rename stays within one file system. It gets its
// name when it is whole, so that no signal can leave half of it behind.
class Draft {
 public:
  explicit Draft(const Path& destination)
      : destination_(fs::weakly_canonical(fs::absolute(destination))),
        path_(destination_.parent_path() /
              fmt::format("{}{:08x}", draft_prefix, std::random_device()())),
        file_(create()) {}
  ~Draft() { unlink(path_.c_str()); }

  int descriptor() const { return file_.get(); }

  void commit() {
    check_errno(fsync(file_.get()));
    if (!fs::exists(path_)) {
      const std::string nameless = fmt::format("/proc/self/fd/{}", file_.get());
      check_errno(linkat(AT_FDCWD, nameless.c_str(), AT_FDCWD, path_.c_str(), AT_SYMLINK_FOLLOW));
    }
    if (fs::exists(destination_)) fs::permissions(path_, fs::status(destination_).permissions());
    fs::rename(path_, destination_);
  }

 private:
  // NFS has no files without a name.
  int create() const {
    const int nameless = open(path_.parent_path().c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666);
    return nameless >= 0 ? nameless
                         : open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  }

  Path destination_;
  Path path_;
  Descriptor file_;
};

}  // namespace

std::ifstream open_input(const Path& path) {
  note_input(path);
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
  file.exceptions(std::ios::badbit);
  std::string text(size, '\0');
  text.resize(file.read(text.data(), std::ssize(text)).gcount());
  return text;
}

std::string start_of(const Path& path) {
  if (std::error_code absent; !fs::is_regular_file(path, absent)) return "";
  std::string start(256, '\0');
  start.resize(
      std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start)).gcount());
  return start;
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

void require_output_delivered() {
  if (std::cout.flush()) return;
  pollfd output{STDOUT_FILENO};
  const bool reader_left = poll(&output, 1, 0) > 0 && (output.revents & (POLLERR | POLLHUP)) != 0;
  if (!reader_left) throw InputError("cannot write to standard output");
}

Path name_for_earlier(const Path& path) {
  Path name = path.string() + ".earlier";
  for (int copy = 2; fs::exists(fs::symlink_status(name)); ++copy)
    name = fmt::format("{}.earlier-{}", path.string(), copy);
  return name;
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
