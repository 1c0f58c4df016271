// The serial scans. Both append the same hits, in order.
#pragma once

#include <functional>
#include <utility>

#include "reference/motif/filter.hpp"

namespace reprise::motif {

// Scores every window, as the model defines it.
void scan_every_window(const Model& model, const Fragment& fragment, Hits& hits);

// Scores only the windows that pass the filter.
void scan_with_lookahead(const Model& model, const Filter& filter, const Fragment& fragment,
                         Hits& hits);

}  // namespace reprise::motif

namespace reprise::reference {

// A filter with seeds selects the lookahead, and one without, the scan of every window.
class MotifScanner {
 public:
  using Sink =
      std::function<void(std::span<const motif::Key> keys, std::span<const double> scores)>;

  MotifScanner(motif::Model model, motif::Filter filter)
      : model_(std::move(model)), filter_(std::move(filter)) {}

  // Several threads may call this.
  void scan(const motif::Fragment& fragment, const Sink& sink) const;

 private:
  motif::Model model_;
  motif::Filter filter_;
};

}  // namespace reprise::reference
