#pragma once

#include "reference/motif/filter.hpp"

namespace reprise::motif {

// Finds the words that are the seed of some hit, whatever lies around them.
//
// A word is spelt from its last base to its first. A pattern starts with a slack: by how much its
// best window passes the threshold. Each base lowers the best that is still possible by a loss,
// which Viterbi's recursion gives exactly. The words form a tree, down which go the patterns that
// have slack left, so its leaves are the filter's lists, in their order.
class SeedSearch {
 public:
  SeedSearch(const Model& model, int length);

  // The bytes that one would hold.
  static std::int64_t memory_for(const Model& model, int length);

  // By pattern: the share of all words that list it, estimated from a fixed sample.
  std::vector<double> shares() const;
  // Sets the filter's seeds, lists and candidates.
  void fill(Filter& filter) const;

 private:
  using Losses = std::array<std::int16_t, 4>;  // By base.
  class Walk;

  void tabulate(const Model& model, int pattern);
  // After `spelt` bases, of which the latest `order` are the context.
  std::int64_t row_of(int spelt, std::uint32_t context) const {
    return (((spelt - order_) << 2 * order_) + std::int64_t{context}) * patterns_;
  }
  std::uint32_t before(std::uint32_t context, std::uint32_t base) const {
    return (base << 2 * order_ | context) >> 2;
  }

  int order_;
  int length_;
  int patterns_;
  std::vector<int> seeds_;          // By pattern: its first column.
  Unwritten<std::int16_t> slacks_;  // By the word's last `order` bases, and pattern.
  Unwritten<Losses> losses_;        // By row and pattern.
};

}  // namespace reprise::motif
