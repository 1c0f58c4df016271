#include "reference/motif/background.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace reprise::motif {
namespace {

Context reverse_complement(Context word) {
  Context turned = 1;
  for (; word > 1; word >>= 2) turned = turned << 2 | (3 - word % 4);
  return turned;
}

bool is_word(Context word) {
  return std::bit_width(word) % 2 == 1;
}

// `counts` are by word, written like a context.
Background of_both_strands(int order, const std::vector<double>& counts, double pseudocount) {
  Background learnt{order, std::vector<Column>(2 << 2 * order)};
  for (Context context = 1; context < learnt.log_p.size(); ++context) {
    if (!is_word(context)) continue;
    Column& column = learnt.log_p[context];
    for (Context base = 0; base < 4; ++base) {
      const Context word = context << 2 | base;
      column[base] = counts[word] + counts[reverse_complement(word)] + pseudocount;
    }
    const double total = column[0] + column[1] + column[2] + column[3];
    for (double& entry : column) entry = std::log2(entry / total);
  }
  return learnt;
}

}  // namespace

WordCounter::WordCounter(int order)
    : shape_{order, std::vector<Column>(2 << 2 * order)}, counts_(4 * shape_.log_p.size()) {}

void WordCounter::count(std::span<const std::uint8_t> bases) {
  Context context = context_;
  for (const std::uint8_t base : bases) {
    if (base < no_base) ++counts_[context << 2 | base];
    context = shape_.after(context, base);
  }
  context_ = context;
}

Background WordCounter::background() const {
  // Only the longest word that ends at each position was counted. Its suffixes end there too.
  std::vector<std::int64_t> counts = counts_;
  for (auto word = static_cast<Context>(counts.size() - 1); word >= 16; --word) {
    const Context shorter = std::bit_floor(word) / 4;
    if (is_word(word)) counts[shorter | word % shorter] += counts[word];
  }
  return of_both_strands(shape_.order, {counts.begin(), counts.end()}, 1);
}

Background background_from(const std::vector<std::vector<double>>& frequencies) {
  std::vector<double> by_word(2 * frequencies.back().size());
  for (const std::vector<double>& words : frequencies)
    std::ranges::copy(words, by_word.begin() + std::ssize(words));
  return of_both_strands(static_cast<int>(frequencies.size()) - 1, by_word, 0);
}

std::vector<double> background_terms(const Background& background, const Fragment& text,
                                     std::int64_t begin, std::int64_t end) {
  std::vector<double> terms(end - begin);
  Context context = no_context;
  for (std::int64_t position = begin - background.order; position < end; ++position) {
    const std::uint8_t base = text.at(position);
    if (position >= begin)
      terms[position - begin] = base < no_base ? background.log_p[context][base] : NAN;
    context = background.after(context, base);
  }
  return terms;
}

}  // namespace reprise::motif
