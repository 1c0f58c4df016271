#pragma once

#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <string_view>
#include <system_error>

namespace reprise::harness {

// Returns the result of a POSIX call, or throws its errno.
template <class Result>
Result check_errno(Result result) {
  if (result < 0) throw std::system_error(errno, std::generic_category());
  return result;
}

inline void write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno == EINTR) continue;
    bytes.remove_prefix(check_errno(written));
  }
}

// Owns a file descriptor, given the result of the call that opened it.
class Descriptor {
 public:
  explicit Descriptor(int descriptor) : descriptor_(check_errno(descriptor)) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(descriptor_); }

  int get() const { return descriptor_; }

  // False only if another process holds it. Some cluster file systems have no locks at all.
  bool try_lock() const {
    return flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
  }

 private:
  int descriptor_;
};

}  // namespace reprise::harness
