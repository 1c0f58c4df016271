#pragma once

#include <functional>
#include <memory>

#include "reference/motif/filter.hpp"

namespace reprise::gpu {

// Finds exactly the hits of motif::scan_every_window, with the same scores, in the same order.
// A filter with seeds selects the tuned kernel, and one without, the kernel that tries every
// window.
class MotifScanner {
 public:
  // Takes the hits in order, some at a time. The arrays are the scanner's, on the host.
  using Sink =
      std::function<void(std::span<const motif::Key> keys, std::span<const double> scores)>;

  struct Fragmentation {
    std::int64_t bases = 1 << 24;  // In each piece.
    int streams = 3;               // With one, nothing overlaps.
  };

  MotifScanner(const motif::Model& model, const motif::Filter& filter, Fragmentation fragmentation);
  ~MotifScanner();

  // The bases may be on the device, where they must be complete, or on the host, where pinned
  // memory is fastest. Its buffers grow as needed, and it returns when the sink has had all hits.
  void scan(const motif::Fragment& fragment, const Sink& sink);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace reprise::gpu
