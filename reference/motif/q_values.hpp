#pragma once

#include "reference/motif/significance.hpp"

namespace reprise::motif {

// The p-values of a scan's hits, and Benjamini and Hochberg's q-values, for each matrix by itself:
//
//   q = the least of p(j) x windows / j, over the ranks j from the hit's own to the last hit's
//
// `windows` are all that have a score, on each strand. P-values lie on a grid, so a count for each
// step gives the ranks, in memory that does not grow with the hits.
class Significance {
 public:
  explicit Significance(const Model& model, int strands = 2);

  // The whole scan must pass through these two once, in any pieces and on any threads.
  void count_windows(const Fragment& fragment);
  void count_hits(std::span<const Key> keys, std::span<const double> scores);
  // Then this sets the q-values, which until then are NaN.
  void rank();

  struct Values {
    double p = 0;
    double q = 0;
  };
  // Many at once, so that their cache misses overlap.
  std::vector<Values> of(std::span<const Key> keys, std::span<const double> scores) const;

  // Whether the matrix's threshold cuts off the windows that have this q-value or less.
  bool is_cut_short(int matrix, double q_value) const;

 private:
  struct Matrix {
    int width = 0;
    ScoreTail tail;
    std::vector<std::int64_t> hits;  // By step.
    std::vector<double> q_values;    // Likewise.
    double q_at_threshold = 1;
  };

  int strands_;
  std::vector<Matrix> matrices_;
  // By the number of bases that follow in a row, up to max_width.
  std::array<std::int64_t, max_width + 1> starts_{};
};

}  // namespace reprise::motif
