#include "reference/motif/background.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <mutex>

#include "reference/support/pack.hpp"
#include "reference/support/threads.hpp"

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
Background of_counts(int order, const std::vector<double>& counts, int strands,
                     double pseudocount) {
  Background learnt{order, std::vector<Column>(2 << 2 * order)};
  for (Context context = 1; context < learnt.log_p.size(); ++context) {
    if (!is_word(context)) continue;
    Column& column = learnt.log_p[context];
    for (Context base = 0; base < 4; ++base) {
      const Context word = context << 2 | base;
      column[base] =
          counts[word] + (strands == 2 ? counts[reverse_complement(word)] : 0) + pseudocount;
    }
    const double total = column[0] + column[1] + column[2] + column[3];
    for (double& entry : column) entry = std::log2(entry / total);
  }
  return learnt;
}

// Of a stretch with no context: each lane counts in bytes, for as long as they cannot overflow.
void count_letters(std::span<const std::uint8_t> bases, std::span<std::int64_t, 4> counts) {
  constexpr std::size_t step = lanes<std::uint8_t>;
  while (bases.size() >= step) {
    std::array<Pack<std::int8_t>, 4> sums{};
    for (int round = 0; round < INT8_MAX && bases.size() >= step; ++round) {
      const auto letters = load_pack(bases.data());
      for (std::uint8_t base = 0; base < 4; ++base) sums[base] -= letters == base;
      bases = bases.subspan(step);
    }
    for (int base = 0; base < 4; ++base) {
      for (std::size_t lane = 0; lane < step; ++lane) counts[base] += sums[base][lane];
    }
  }
  for (const std::uint8_t base : bases) {
    if (base < no_base) ++counts[base];
  }
}

void count_words(const Background& shape, Context context, std::span<const std::uint8_t> bases,
                 std::span<std::int64_t> counts) {
  if (shape.order == 0) return count_letters(bases, counts.subspan<4, 4>());
  const Context full = 1U << 2 * shape.order;
  for (auto base = bases.begin(); base != bases.end();) {
    if (context >= full) {
      // Within a run of bases, no step waits for a comparison.
      for (; base != bases.end() && *base < no_base; ++base) {
        context = context << 2 | *base;
        ++counts[4 * full + (context & (4 * full - 1))];
      }
      context = no_context;
    } else {
      if (*base < no_base) ++counts[context << 2 | *base];
      context = shape.after(context, *base++);
    }
  }
}

}  // namespace

WordCounter::WordCounter(int order)
    : shape_{order, std::vector<Column>(2 << 2 * order)}, counts_(4 * shape_.log_p.size()) {}

void WordCounter::count(std::span<const std::uint8_t> bases) {
  const auto context_at = [&](std::int64_t position) {
    Context context = context_;
    for (std::int64_t i = std::max<std::int64_t>(0, position - max_order); i < position; ++i)
      context = shape_.after(context, bases[i]);
    return context;
  };
  std::mutex adding;
  parallel_ranges(std::ssize(bases), 1 << 19, [&](std::int64_t first, std::int64_t end) {
    std::vector<std::int64_t> counts(counts_.size());
    count_words(shape_, context_at(first), bases.subspan(first, end - first), counts);
    const std::scoped_lock lock(adding);
    std::ranges::transform(counts_, counts, counts_.begin(), std::plus());
  });
  context_ = context_at(std::ssize(bases));
}

Background WordCounter::background(int strands) const {
  // Only the longest word that ends at each position was counted. Its suffixes end there too.
  std::vector<std::int64_t> counts = counts_;
  for (auto word = static_cast<Context>(counts.size() - 1); word >= 16; --word) {
    const Context shorter = std::bit_floor(word) / 4;
    if (is_word(word)) counts[shorter | word % shorter] += counts[word];
  }
  return of_counts(shape_.order, {counts.begin(), counts.end()}, strands, 1);
}

Background background_from(const std::vector<std::vector<double>>& frequencies, int strands) {
  std::vector<double> by_word(2 * frequencies.back().size());
  for (const std::vector<double>& words : frequencies)
    std::ranges::copy(words, by_word.begin() + std::ssize(words));
  return of_counts(static_cast<int>(frequencies.size()) - 1, by_word, strands, 0);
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
