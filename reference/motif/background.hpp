#pragma once

#include "reference/motif/model.hpp"

namespace reprise::motif {

// Learns a Markov background from a sequence, which may come in pieces.
class WordCounter {
 public:
  explicit WordCounter(int order);

  void count(std::span<const std::uint8_t> bases);
  // P(b | context) = (count(context b) + 1) / (count(context) + 4), for each order up to its own.
  // With two strands, a word's count includes its reverse complement's.
  Background background(int strands = 2) const;

 private:
  Background shape_;
  Context context_ = no_context;
  std::vector<std::int64_t> counts_;  // By word, written like a context.
};

// From the frequencies of the words of each length from 1 up, in alphabetical order. With two
// strands, each is averaged with its reverse complement's.
Background background_from(const std::vector<std::vector<double>>& frequencies, int strands = 2);

// log_p at each position from `begin` to before `end`, and NaN where there is no base.
std::vector<double> background_terms(const Background& background, const Fragment& text,
                                     std::int64_t begin, std::int64_t end);

}  // namespace reprise::motif
