// What is scanned, for what, and what is found.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace reprise::motif {

// A, C, G and T are 0 to 3. Any other letter is this, and so is a mark after each record.
inline constexpr std::uint8_t no_base = 4;

inline constexpr int max_width = 64;
inline constexpr int max_order = 5;
inline constexpr int max_matrices = 10'000;

using Column = std::array<double, 4>;
using Counts = std::vector<Column>;

// The bases before a position, back to the last no_base and at most `order` of them: two bits for
// each, the latest lowest, under a leading 1.
using Context = std::uint32_t;
inline constexpr Context no_context = 1;

struct Background {
  int order = 0;
  std::vector<Column> log_p{{}, {-2, -2, -2, -2}};  // log2 P(base | context), by context.

  Context after(Context context, std::uint8_t base) const {
    const Context full = 1U << 2 * order;
    const Context longer = context << 2 | base;
    return base >= no_base ? no_context : longer < 2 * full ? longer : full | (longer & (full - 1));
  }
};

// One strand of a matrix. Pattern 2m is matrix m, and 2m + 1 its reverse complement.
struct Pattern {
  int first = 0;  // Of its columns.
  int width = 0;
  double threshold = 0;
};

// What is added to the counts of A, C, G and T in each column.
inline constexpr Column usual_pseudocounts{0.25, 0.25, 0.25, 0.25};

// A window's score is its sum of log_theta less its sum of log_p. Each is summed from left to right
// in FP64, which fixes every bit.
struct Model {
  // With one strand, the minus pattern has an infinite threshold.
  void add(const Counts& matrix, double threshold, const Column& pseudocounts = usual_pseudocounts,
           int strands = 2);

  std::span<const Column> columns_of(const Pattern& pattern) const {
    return std::span(log_theta).subspan(pattern.first, pattern.width);
  }

  Background background;
  std::vector<Pattern> patterns;
  std::vector<Column> log_theta;
};

// log2 of each count's share of its column, with the pseudocounts, which must be positive.
std::vector<Column> log_probabilities(const Counts& matrix,
                                      const Column& pseudocounts = usual_pseudocounts);

// A stretch of a longer sequence, in which windows may start from `begin` to before `end`. Where
// the sequence has them, `bases` must hold max_order more before and max_width more after.
struct Fragment {
  const std::uint8_t* bases = nullptr;
  std::int64_t first = 0;  // The position of bases[0].
  std::int64_t size = 0;
  std::int64_t begin = 0;
  std::int64_t end = 0;

  constexpr std::uint8_t at(std::int64_t position) const {
    return position >= first && position < first + size ? bases[position - first] : no_base;
  }

  // The bases at which windows may start.
  std::span<const std::uint8_t> starts() const {
    return {bases + (begin - first), static_cast<std::size_t>(end - begin)};
  }

  constexpr Fragment part(std::int64_t from, std::int64_t to) const {
    const std::int64_t left = from - max_order > first ? from - max_order : first;
    const std::int64_t right = to + max_width < first + size ? to + max_width : first + size;
    return {bases + (left - first), left, right - left, from, to};
  }
};

// Hits are in the order of their keys.
using Key = std::uint64_t;
inline constexpr int pattern_bits = 16;

constexpr Key key_of(std::int64_t start, int pattern) {
  return static_cast<Key>(start) << pattern_bits | static_cast<Key>(pattern);
}
constexpr std::int64_t start_of(Key key) {
  return static_cast<std::int64_t>(key >> pattern_bits);
}
constexpr int pattern_of(Key key) {
  return static_cast<int>(key % (1 << pattern_bits));
}

struct Hits {
  void append(std::span<const Key> more_keys, std::span<const double> more_scores) {
    keys.insert(keys.end(), more_keys.begin(), more_keys.end());
    scores.insert(scores.end(), more_scores.begin(), more_scores.end());
  }

  std::vector<Key> keys;
  std::vector<double> scores;
};

}  // namespace reprise::motif
