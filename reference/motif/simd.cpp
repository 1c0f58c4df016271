#include "reference/motif/simd.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <utility>

#include "reference/motif/byte_lanes.hpp"
#include "reference/motif/seeds.hpp"

namespace reprise::reference {
namespace {

using namespace motif;
using byte_lanes::bases_per_index;
using byte_lanes::Bytes;
using byte_lanes::saturated;
using std::int64_t;
using std::uint8_t;

// Window starts. With its margin, a block's arrays stay in the first-level cache.
constexpr int block_starts = 2048;
constexpr int block_span = block_starts + 2 * max_width;
constexpr int row_columns = 16;

// In the units of byte_lanes::cost_of_a_look_up.
constexpr double cost_of_a_sum = 1;  // Beside its look-ups.
constexpr double cost_of_a_candidate = 40;
constexpr double cost_of_a_seed = 25;
// Where patterns can be summed instead, a larger table costs more in cache misses than it saves.
constexpr int longest_seed_beside_sums = 10;

int tables_of(const Pattern& pattern) {
  return (pattern.width + bases_per_index - 1) / bases_per_index;
}

// Whether each pattern is better summed for all windows.
std::vector<bool> choose_summed(const Model& model, int seed_length) {
  std::vector<bool> is_summed(model.patterns.size());
  if (model.background.order > 0) return is_summed;
  std::vector<double> costs;  // For each position.
  costs.reserve(model.patterns.size());
  for (const Pattern& pattern : model.patterns)
    costs.push_back((tables_of(pattern) * byte_lanes::cost_of_a_look_up + cost_of_a_sum) /
                    byte_lanes::count);
  double saved = 0;
  if (std::reduce(costs.begin(), costs.end()) > cost_of_a_seed) {
    const std::vector<double> shares = SeedSearch(model, seed_length).shares();
    for (std::size_t i = 0; i < costs.size(); ++i) {
      is_summed[i] = costs[i] < shares[i] * cost_of_a_candidate;
      saved += is_summed[i] ? 0 : costs[i] - shares[i] * cost_of_a_candidate;
    }
  }
  if (saved < cost_of_a_seed) is_summed.assign(costs.size(), true);
  return is_summed;
}

// The first `count` bases from the fragment's beginning, with no_base where it has none.
void copy_bases(const Fragment& fragment, int count, uint8_t* bases) {
  const int64_t held = std::min<int64_t>(count, fragment.first + fragment.size - fragment.begin);
  std::copy_n(fragment.bases + (fragment.begin - fragment.first), held, bases);
  std::fill(bases + held, bases + count, no_base);
}

Context context_before(const Background& background, const Fragment& fragment, int64_t position) {
  Context context = no_context;
  for (int64_t i = position - background.order; i < position; ++i)
    context = background.after(context, fragment.at(i));
  return context;
}

// As the model defines it.
void add_if_hit(const Model& model, const Fragment& fragment, Key key, Hits& hits) {
  const Pattern& pattern = model.patterns[pattern_of(key)];
  if (start_of(key) + pattern.width > fragment.first + fragment.size) return;
  const uint8_t* window = fragment.bases + (start_of(key) - fragment.first);
  const bool has_context = model.background.order > 0;
  Context context = context_before(model.background, fragment, start_of(key));
  double motif = 0, background = 0;
  for (const Column& column : model.columns_of(pattern)) {
    const uint8_t base = *window++;
    if (base >= no_base) return;
    motif += column[base];
    background += model.background.log_p[context][base];
    if (has_context) context = model.background.after(context, base);
  }
  if (motif - background < pattern.threshold) return;
  hits.keys.push_back(key);
  hits.scores.push_back(motif - background);
}

// Of one block. Most starts have one key or none, so counting them leaves little to compare.
void sort_keys(int64_t begin, std::vector<Key>& keys, std::vector<Key>& scratch) {
  if (keys.size() < block_starts / 32) return static_cast<void>(std::ranges::sort(keys));
  std::array<int, block_starts + 1> places{};
  for (const Key key : keys) ++places[start_of(key) - begin + 1];
  std::partial_sum(places.begin(), places.end(), places.begin());
  scratch.resize(keys.size());
  for (const Key key : keys) scratch[places[start_of(key) - begin]++] = key;
  keys.swap(scratch);
  for (auto stray = keys.begin();
       (stray = std::is_sorted_until(stray, keys.end())) != keys.end();) {
    const int64_t start = start_of(*stray) - begin;
    stray = keys.begin() + places[start];
    std::sort(keys.begin() + (start > 0 ? places[start - 1] : 0), stray);
  }
}

}  // namespace

class SimdMotifScanner::AllWindows {
 public:
  explicit AllWindows(const SimdMotifScanner& scanner)
      : scanner_(scanner),
        most_tables_(std::ranges::max(scanner.summed_, {}, &Summed::tables).tables) {}

  void sift(const Fragment& block, std::vector<Key>& passed) {
    const auto starts = static_cast<int>(block.end - block.begin);
    const int count = (starts + group - 1) / group * group + max_width;
    copy_bases(block, count + bases_per_index, bases_);
    for (int i = 0; i < count; i += byte_lanes::count) {
      Bytes words{};
      for (int j = 0; j < bases_per_index; ++j)
        words |= (byte_lanes::load(bases_ + i + j) & 3) << 2 * j;
      std::memcpy(words_ + i, &words, sizeof words);
    }
    std::fill(bases_ + starts, bases_ + count, no_base);
    for (int first = 0; first < starts; first += group) {
      align(first);
      const Row* tables = scanner_.deficits_.data();
      for (const Summed& summed : scanner_.summed_) {
        sum_deficits(std::span(tables, summed.tables), key_of(block.begin + first, summed.pattern),
                     passed);
        tables += summed.tables;
      }
    }
  }

 private:
  // The windows of a group have their sums in registers.
  static constexpr int registers = 8;
  static constexpr int group = registers * byte_lanes::count;

  // Every pattern reads these, and a load within one cache line is twice as fast.
  void align(int first) {
    for (int i = 0; i < registers; ++i) {
      const int start = first + i * byte_lanes::count;
      no_window_[i] = Bytes(byte_lanes::load(bases_ + start) >= no_base);
      for (int table = 0; table < most_tables_; ++table)
        indices_[table][i] = byte_lanes::load(words_ + start + table * bases_per_index);
    }
  }

  void sum_deficits(std::span<const Row> tables, Key first, std::vector<Key>& passed) const {
    Bytes sums[registers];
#pragma GCC unroll 8
    for (int i = 0; i < registers; ++i) sums[i] = no_window_[i];
    for (const auto* indices = indices_; const Row& row : tables) {
      const Bytes table = byte_lanes::load(row.data());
#pragma GCC unroll 8
      for (int i = 0; i < registers; ++i)
        sums[i] = byte_lanes::add_saturating(sums[i], byte_lanes::look_up(table, (*indices)[i]));
      ++indices;
    }
    Bytes common_bits = sums[0];
#pragma GCC unroll 8
    for (int i = 1; i < registers; ++i) common_bits &= sums[i];
    if (byte_lanes::unsaturated(common_bits) == 0) [[likely]]
      return;
    std::uint64_t open[registers];
    unsigned any_open = 0;
#pragma GCC unroll 8
    for (int i = 0; i < registers; ++i) {
      open[i] = byte_lanes::unsaturated(sums[i]);
      any_open |= unsigned{open[i] != 0} << i;
    }
    for (; any_open != 0; any_open &= any_open - 1) {
      const int i = std::countr_zero(any_open);
      for (std::uint64_t left = open[i]; left != 0; left &= left - 1)
        passed.push_back(first + key_of(i * byte_lanes::count + std::countr_zero(left), 0));
    }
  }

  const SimdMotifScanner& scanner_;
  int most_tables_;
  alignas(64) uint8_t bases_[block_span];
  alignas(64) uint8_t words_[block_span];  // Of bases_per_index bases, the first lowest.
  Bytes no_window_[registers];             // Saturated where none starts.
  Bytes indices_[(max_width + bases_per_index - 1) / bases_per_index][registers];
};

// The lists of candidates are laid end to end first, so that their lengths mislead no branch.
class SimdMotifScanner::Seeds {
 public:
  explicit Seeds(const SimdMotifScanner& scanner)
      : scanner_(scanner),
        filter_(*scanner.filter_),
        candidates_(batch + filter_.rules.size() + copied_at_once),
        positions_(candidates_.size()) {}

  void sift(const Fragment& block, std::vector<Key>& passed) {
    const int seeds = static_cast<int>(block.end - block.begin) + max_width - 1;
    read(block, seeds + max_width + 1);
    std::uint16_t* candidates = candidates_.data();
    std::int16_t* positions = positions_.data();
    const std::uint32_t* lists = filter_.lists.data();
    const std::uint16_t* listed = filter_.candidates.data();
    int64_t count = 0;
    for (int position = 0; position < seeds; ++position) {
      __builtin_prefetch(lists + words_[position + 2 * fetch_ahead]);
      __builtin_prefetch(listed + lists[words_[position + fetch_ahead]]);
      const int64_t first = lists[words_[position]];
      const int64_t length = lists[words_[position] + 1] - first;
      int64_t done = 0;
      do {
        std::memcpy(candidates + count + done, listed + first + done,
                    copied_at_once * sizeof *listed);
        std::fill_n(positions + count + done, copied_at_once, static_cast<std::int16_t>(position));
        done += copied_at_once;
      } while (done < length);
      count += length;
      if (count >= batch || position + 1 == seeds) try_all(block, std::exchange(count, 0), passed);
    }
  }

 private:
  static constexpr int copied_at_once = Filter::padding;
  static constexpr int batch = 1024;
  static constexpr int fetch_ahead = 24;

  void read(const Fragment& block, int count) {
    copy_bases(block, count, bases_);
    const Background& background = scanner_.model_.background;
    const bool has_context = background.order > 0;
    Context context = context_before(background, block, block.begin);
    int64_t surprise = 0;
    for (int i = 0; i < count; ++i) {
      const uint8_t base = bases_[i];
      surprise += base < no_base ? filter_.surprises[context][base] : Filter::barrier;
      surprise_[i + 1] = surprise;
      if (has_context) context = background.after(context, base);
    }
    for (int i = 0; i < count; ++i) {
      for (int base = 0; base < 4; ++base) is_base_[4 * i + base] = bases_[i] == base ? 1 : 0;
    }
    const std::uint32_t below = (1U << 2 * filter_.seed_length) - 1;
    std::uint32_t word = 0;
    for (int i = count - 1; i >= 0; --i) {
      word = word << 2 | bases_[i] % 4;
      words_[i] = word & below;
    }
  }

  static int cost_of(const Row& row, const std::int8_t* is_base) {
    int cost = 0;
    for (std::size_t i = 0; i < row.size(); ++i) cost += row[i] * is_base[i];
    return cost;
  }

  void try_all(const Fragment& block, int64_t count, std::vector<Key>& passed) const {
    const int64_t starts = block.end - block.begin;
    for (int64_t i = 0; i < count; ++i) {
      const int pattern = candidates_[i];
      const Filter::Rule& rule = filter_.rules[pattern];
      const int64_t start = positions_[i] - rule.seed;
      if (start < 0 || start >= starts) continue;
      const Row* row = &scanner_.costs_[rule.first];
      int64_t spare = surprise_[start + rule.width] - surprise_[start] - rule.needed;
      // Costs only add up, so the first row rules out most candidates of any width.
      for (int column = 0; spare >= 0 && column < rule.width; column += row_columns)
        spare -= int64_t{Filter::units_per_cost} * cost_of(*row++, is_base_ + 4 * (start + column));
      if (spare >= 0) passed.push_back(key_of(block.begin + start, pattern));
    }
  }

  const SimdMotifScanner& scanner_;
  const Filter& filter_;
  std::vector<std::uint16_t> candidates_;
  std::vector<std::int16_t> positions_;  // Of their seeds.
  uint8_t bases_[block_span]{};
  std::int8_t is_base_[4 * block_span]{};  // By position and base.
  std::uint32_t words_[block_span]{};
  int64_t surprise_[block_span + 1]{};  // Running sums.
};

SimdMotifScanner::SimdMotifScanner(Model model, int longest_seed) : model_(std::move(model)) {
  const int seed_length =
      std::clamp(longest_seed, min_seed_length,
                 model_.background.order == 0 ? longest_seed_beside_sums : max_seed_length);
  const std::vector<bool> is_summed = choose_summed(model_, seed_length);
  Model seeded = model_;
  for (int pattern = 0; pattern < std::ssize(is_summed); ++pattern) {
    if (!is_summed[pattern]) continue;
    sum_all_windows_of(pattern);
    seeded.patterns[pattern].threshold = INFINITY;
  }
  if (std::ranges::count(is_summed, false) > 0) follow_seeds_of(seeded, seed_length);
}

// Each deficit is rounded down, in units of what the best word has to spare, so that a hit's never
// saturate.
void SimdMotifScanner::sum_all_windows_of(int pattern) {
  const Pattern& summed = model_.patterns[pattern];
  std::vector<Column> deficits;
  double spare = 1e-6 - summed.threshold;  // Far above the rounding of any order of summation.
  for (Column column : model_.columns_of(summed)) {
    for (int base = 0; base < 4; ++base) column[base] -= model_.background.log_p[no_context][base];
    const double best = std::ranges::max(column);
    spare += best;
    for (double& score : column) score = best - score;
    deficits.push_back(column);
  }
  if (spare <= 0) return;
  summed_.push_back({pattern, tables_of(summed)});
  deficits.resize(std::size_t{bases_per_index} * tables_of(summed));
  for (std::size_t first = 0; first < deficits.size(); first += bases_per_index) {
    for (int word = 0; uint8_t& entry : deficits_.emplace_back()) {
      double deficit = 0;
      for (int j = 0; j < bases_per_index; ++j) deficit += deficits[first + j][word >> 2 * j & 3];
      entry = static_cast<uint8_t>(std::min<double>(deficit / spare * (saturated - 1), saturated));
      ++word;
    }
  }
}

void SimdMotifScanner::follow_seeds_of(const Model& seeded, int seed_length) {
  Filter& filter = filter_.emplace(seeded, seed_length);
  for (Filter::Rule& rule : filter.rules) {
    const int first_cost = std::exchange(rule.first, static_cast<int>(costs_.size()));
    for (int column = 0; column < rule.width; ++column) {
      if (column % row_columns == 0) costs_.emplace_back();
      std::ranges::copy(filter.costs[first_cost + column],
                        &costs_.back()[4L * (column % row_columns)]);
    }
  }
}

void SimdMotifScanner::scan(const Fragment& fragment, const MotifScanner::Sink& sink) const {
  std::optional<AllWindows> all_windows;
  std::optional<Seeds> seeds;
  if (!summed_.empty()) all_windows.emplace(*this);
  if (filter_) seeds.emplace(*this);
  Hits hits;
  std::vector<Key> passed, scratch;
  for (int64_t begin = fragment.begin; begin < fragment.end; begin += block_starts) {
    const Fragment block = fragment.part(begin, std::min(begin + block_starts, fragment.end));
    passed.clear();
    if (all_windows) all_windows->sift(block, passed);
    if (seeds) seeds->sift(block, passed);
    sort_keys(begin, passed, scratch);
    for (const Key key : passed) add_if_hit(model_, fragment, key, hits);
  }
  if (!hits.keys.empty()) sink(hits.keys, hits.scores);
}

}  // namespace reprise::reference
