#include <algorithm>

#include "reference/motif/scan.hpp"

namespace reprise::motif {
namespace {

using std::int64_t;

// Window starts. With its margin, a block's arrays stay in the first-level cache.
constexpr int block = 2048;
constexpr int span = block + 2 * max_width;
constexpr int fetch_ahead = 8;

class Block {
 public:
  Block(const Model& model, const Filter& filter) : model_(model), filter_(filter) {}

  void scan(const Fragment& fragment, Hits& hits) {
    const auto starts = static_cast<int>(fragment.end - fragment.begin);
    read(fragment, starts + 2 * max_width);
    passed_.clear();
    for (int position = 0; position < starts + max_width - 1; ++position) {
      __builtin_prefetch(&filter_.lists[words_[position + 2 * fetch_ahead]]);
      __builtin_prefetch(filter_.candidates.data() + filter_.lists[words_[position + fetch_ahead]]);
      const std::uint32_t* list = &filter_.lists[words_[position]];
      for (std::uint32_t i = list[0]; i < list[1]; ++i)
        try_candidate(filter_.candidates[i], position, starts);
    }
    std::ranges::sort(passed_);
    for (const Key key : passed_) rescore(key, fragment.begin, hits);
  }

 private:
  void read(const Fragment& fragment, int count) {
    const Background& background = model_.background;
    Context context = no_context;
    for (int i = -background.order; i < 0; ++i)
      context = background.after(context, fragment.at(fragment.begin + i));
    for (int i = 0; i < count; ++i) {
      const std::uint8_t base = fragment.at(fragment.begin + i);
      bases_[i] = base % 4;
      contexts_[i] = context;
      surprise_[i + 1] =
          surprise_[i] + (base < no_base ? filter_.surprises[context][base] : Filter::barrier);
      context = background.after(context, base);
    }
    const std::uint32_t words = 1U << 2 * filter_.seed_length;
    std::uint32_t word = 0;
    for (int i = count - 1; i >= 0; --i) words_[i] = word = (word << 2 | bases_[i]) & (words - 1);
  }

  void try_candidate(int pattern, int position, int starts) {
    const Filter::Rule& rule = filter_.rules[pattern];
    const int start = position - rule.seed;
    if (start < 0 || start >= starts) return;
    const auto* costs = &filter_.costs[rule.first];
    const std::uint8_t* window = &bases_[start];
    int cost = 0;
    for (int done = 0; done < rule.width; done += 4, costs += 4, window += 4)
      cost += costs[0][window[0]] + costs[1][window[1]] + costs[2][window[2]] + costs[3][window[3]];
    if (surprise_[start + rule.width] - surprise_[start] - Filter::units_per_cost * cost >=
        rule.needed)
      passed_.push_back(key_of(start, pattern));
  }

  void rescore(Key key, int64_t begin, Hits& hits) const {
    const Pattern& pattern = model_.patterns[pattern_of(key)];
    double motif = 0, background = 0;
    for (int64_t i = start_of(key); const Column& column : model_.columns_of(pattern)) {
      motif += column[bases_[i]];
      background += model_.background.log_p[contexts_[i]][bases_[i]];
      ++i;
    }
    if (motif - background < pattern.threshold) return;
    hits.keys.push_back(key + key_of(begin, 0));
    hits.scores.push_back(motif - background);
  }

  const Model& model_;
  const Filter& filter_;
  std::array<std::uint8_t, span> bases_{};
  std::array<Context, span> contexts_{};
  std::array<std::uint32_t, span> words_{};
  std::array<int64_t, span + 1> surprise_{};  // Running sums.
  std::vector<Key> passed_;
};

}  // namespace

void scan_with_lookahead(const Model& model, const Filter& filter, const Fragment& fragment,
                         Hits& hits) {
  Block scanner(model, filter);
  for (int64_t begin = fragment.begin; begin < fragment.end; begin += block)
    scanner.scan(fragment.part(begin, std::min(begin + block, fragment.end)), hits);
}

}  // namespace reprise::motif
