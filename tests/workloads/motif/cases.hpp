// Awkward scans, for the CPU's and the GPU's tests alike.
#pragma once

#include <gtest/gtest.h>

#include "reference/motif/background.hpp"
#include "reference/motif/generate.hpp"
#include "reference/motif/scan.hpp"
#include "reference/support/splitmix.hpp"

namespace reprise::test {

// Skewed bases with gaps, matrices of extreme widths, and thresholds that equal scores exactly.
struct AwkwardScan {
  AwkwardScan(std::int64_t length, int order) : bases(length) {
    const SplitMix stream(length + order);
    for (std::int64_t i = 0; i < length; ++i) {
      const float draw = stream.uniform(i);
      const bool repeats = i > 1 && stream.uniform(length + i) < 0.4;
      bases[i] = draw < 0.004 ? motif::no_base
                 : repeats    ? bases[i - 2]
                              : static_cast<std::uint8_t>(4 * draw * draw);
    }
    if (order >= 0) {
      motif::WordCounter counter(order);
      counter.count(bases);
      model.background = counter.background();
    }
    for (const int width : {1, 4, 7, 12, 17, 33, 64})
      model.add(motif::generate_matrix(1, width, width), -1000);
    motif::Hits all;
    scan_every_window(model, whole(), all);
    std::vector<std::vector<double>> scores(model.patterns.size());
    for (std::size_t i = 0; i < all.keys.size(); ++i)
      scores[motif::pattern_of(all.keys[i])].push_back(all.scores[i]);
    for (std::size_t i = 0; i < scores.size(); ++i) {
      std::ranges::sort(scores[i], std::greater());
      if (!scores[i].empty()) model.patterns[i].threshold = scores[i][scores[i].size() / 200];
    }
    scan_every_window(model, whole(), expected);
  }

  motif::Fragment whole() const {
    return {bases.data(), 0, std::ssize(bases), 0, std::ssize(bases)};
  }

  void expect_found(const motif::Hits& got) const {
    EXPECT_EQ(got.keys, expected.keys);
    EXPECT_EQ(got.scores, expected.scores);
  }

  std::vector<std::uint8_t> bases;
  motif::Model model;
  motif::Hits expected;
};

}  // namespace reprise::test
