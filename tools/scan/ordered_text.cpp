#include "tools/scan/ordered_text.hpp"

#include "reference/support/threads.hpp"

namespace reprise::harness::motif_adapter {

OrderedText::OrderedText(const Append& append, int buffers)
    : ring_(buffers), writer_([this, &append] { write(append); }) {}

OrderedText::~OrderedText() {
  stop(nullptr);
}

// Parts are taken in order, so the one that the writer waits for always has its buffer.
void OrderedText::add(std::int64_t count,
                      const std::function<void(std::int64_t, fmt::memory_buffer&)>& make) {
  parallel_for(count, [&](std::int64_t i) {
    wait_until_written(added_ + i + 1 - std::ssize(ring_));
    Buffer& buffer = ring_[(added_ + i) % ring_.size()];
    try {
      make(i, buffer.text);
    } catch (...) {
      stop(std::current_exception());
      throw;
    }
    const std::scoped_lock lock(guard_);
    buffer.is_ready = true;
    made_.notify_one();
  });
  added_ += count;
}

void OrderedText::finish() {
  wait_until_written(added_);
}

void OrderedText::wait_until_written(std::int64_t parts) {
  std::unique_lock lock(guard_);
  freed_.wait(lock, [&] { return failure_ || written_ >= parts; });
  if (failure_) std::rethrow_exception(failure_);
}

void OrderedText::write(const Append& append) try {
  for (std::unique_lock lock(guard_);; freed_.notify_all()) {
    Buffer& buffer = ring_[written_ % ring_.size()];
    made_.wait(lock, [&] { return has_stopped_ || buffer.is_ready; });
    if (has_stopped_) return;
    lock.unlock();
    if (buffer.text.size() > 0) append({buffer.text.data(), buffer.text.size()});
    buffer.text.clear();
    lock.lock();
    buffer.is_ready = false;
    ++written_;
  }
} catch (...) {
  stop(std::current_exception());
}

void OrderedText::stop(const std::exception_ptr& failure) {
  const std::scoped_lock lock(guard_);
  has_stopped_ = true;
  if (!failure_) failure_ = failure;
  made_.notify_one();
  freed_.notify_all();
}

}  // namespace reprise::harness::motif_adapter
