// Tables that rule out nearly all windows, and never a hit.
//
// First a lookahead, as in MOODS: each pattern has a seed, its most telling few adjacent columns,
// and each word of that length lists the patterns that could still reach their thresholds with it.
// Then a sum of small integers, each rounded in the window's favour.
#pragma once

#include "reference/motif/model.hpp"
#include "reference/motif/unwritten.hpp"

namespace reprise::motif {

inline constexpr int min_seed_length = max_order + 1;
inline constexpr int max_seed_length = 12;

struct Filter {
  static constexpr int units_per_bit = 256;
  static constexpr int units_per_cost = 16;
  // In place of a surprise where there is no base. No window recovers from it.
  static constexpr std::int32_t barrier = -(1 << 21);
  // After the last list, so that any can be read a vector at a time.
  static constexpr int padding = 16;

  // A window passes if its surprises, less units_per_cost times its costs, reach `needed`.
  struct alignas(16) Rule {
    std::int32_t first = 0;  // Of its costs, and a multiple of 4.
    std::int32_t width = 0;
    std::int32_t seed = 0;  // The first column of it.
    std::int32_t needed = 0;
  };

  // A `longest_seed` of 0 leaves out the lookahead. A low threshold may force a shorter seed.
  Filter(const Model& model, int longest_seed);

  std::vector<Rule> rules;  // By pattern.
  std::vector<std::array<std::uint8_t, 4>>
      costs;  // -log_theta, with columns of 0 between patterns.
  std::vector<std::array<std::int32_t, 4>> surprises;  // -log_p, by context.

  int seed_length = 0;
  // Word w, with its first base lowest, lists the patterns from candidates[lists[w]] to before
  // candidates[lists[w + 1]].
  Unwritten<std::uint32_t> lists;
  Unwritten<std::uint16_t> candidates;
};

// A longer seed rules out more, and takes longer to tabulate.
int suitable_seed_length(std::uint64_t bases, std::size_t matrices);

}  // namespace reprise::motif
