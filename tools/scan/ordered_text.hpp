#pragma once

#include <fmt/format.h>

#include <condition_variable>
#include <mutex>
#include <thread>

#include "harness/core/support/files.hpp"

namespace reprise::harness::motif_adapter {

// Text that many threads make in parts, and that a thread of its own writes in their order. A ring
// of buffers lies between, so neither side waits until it is a whole ring ahead.
class OrderedText {
 public:
  OrderedText(const Append& append, int buffers);
  ~OrderedText();

  // Calls make(0, text) ... make(count - 1, text) as parallel_for does. Their texts are written
  // later, so this or `finish` may throw what the writing of an earlier one threw.
  void add(std::int64_t count, const std::function<void(std::int64_t, fmt::memory_buffer&)>& make);
  void finish();

 private:
  struct alignas(64) Buffer {
    fmt::memory_buffer text;
    bool is_ready = false;
  };

  void wait_until_written(std::int64_t parts);
  void write(const Append& append);
  void stop(const std::exception_ptr& failure);

  std::vector<Buffer> ring_;
  std::int64_t added_ = 0;
  std::mutex guard_;
  std::condition_variable made_, freed_;
  std::int64_t written_ = 0;
  bool has_stopped_ = false;
  std::exception_ptr failure_;
  std::jthread writer_;
};

}  // namespace reprise::harness::motif_adapter
