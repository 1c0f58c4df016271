// The fastest scan on a CPU. It has the hits of scan_every_window.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "reference/motif/scan.hpp"

namespace reprise::reference {

// Each pattern goes the cheaper of two ways. If few words can be its seed, it follows the
// lookahead, and sums a candidate's columns in one vector. Otherwise, with a background of order 0,
// it sums bytes for all windows, side by side.
class SimdMotifScanner {
 public:
  // `longest_seed` is as for motif::Filter, and at least 1.
  SimdMotifScanner(motif::Model model, int longest_seed);

  // Several threads may call this.
  void scan(const motif::Fragment& fragment, const MotifScanner::Sink& sink) const;

 private:
  struct alignas(64) Row : std::array<std::uint8_t, 64> {};
  struct Summed {
    int pattern = 0;
    int tables = 0;
  };
  class AllWindows;
  class Seeds;

  void sum_all_windows_of(int pattern);
  void follow_seeds_of(const motif::Model& seeded, int seed_length);

  motif::Model model_;
  std::vector<Summed> summed_;
  // Theirs in turn: how far each word of a few adjacent columns falls below the best.
  std::vector<Row> deficits_;
  std::optional<motif::Filter> filter_;  // A rule's `first` is that of its costs_.
  std::vector<Row> costs_;               // Of sixteen columns each.
};

}  // namespace reprise::reference
