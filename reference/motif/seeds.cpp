#include "reference/motif/seeds.hpp"

#include <algorithm>
#include <numeric>

#include "reference/support/splitmix.hpp"
#include "reference/support/threads.hpp"

namespace reprise::motif {
namespace {

using std::int16_t;
using std::int64_t;
using std::uint32_t;

constexpr double impossible = -1e9;
// In bits. Far above the rounding of any order of summation.
constexpr double rounding_guard = 1e-9;
// A pattern's whole slack, in units of its own. Losses are rounded down to them.
constexpr int whole_slack = 32'000;

// Where a random word falls furthest below the best one.
int choose_seed(std::span<const Column> columns, int length) {
  std::vector<double> drops{0};
  for (const Column& column : columns)
    drops.push_back(drops.back() + std::ranges::max(column) -
                    std::reduce(column.begin(), column.end()) / 4);
  int best = 0;
  for (int first = 1; first + length <= std::ssize(columns); ++first) {
    if (drops[first + length] - drops[first] > drops[best + length] - drops[best]) best = first;
  }
  return best;
}

// The best scores of the parts of a window, by the context at which they meet.
struct BestParts {
  // A seed may reach past a narrow pattern.
  double term(int column, Context context, std::uint8_t base) const {
    return column < std::ssize(columns) ? columns[column][base] - background.log_p[context][base]
                                        : 0;
  }

  // Of the columns before each column up to `end`. Any context may precede the window.
  std::vector<std::vector<double>> before(int end) const {
    const std::size_t size = background.log_p.size();
    std::vector<std::vector<double>> best(end + 1, std::vector(size, impossible));
    best[0].assign(size, 0);
    for (int column = 0; column < end; ++column) {
      for (Context shortest = 1; shortest < size; shortest *= 4) {
        for (Context context = shortest; context < 2 * shortest; ++context) {
          for (std::uint8_t base = 0; base < 4; ++base) {
            double& next = best[column + 1][background.after(context, base)];
            next = std::max(next, best[column][context] + term(column, context, base));
          }
        }
      }
    }
    return best;
  }

  // Of the columns from `first` on, for the full contexts.
  std::vector<double> from(int first) const {
    const std::size_t size = background.log_p.size();
    std::vector<double> best(size), later(size);
    for (auto column = static_cast<int>(columns.size()) - 1; column >= first; --column) {
      best.swap(later);
      for (auto context = static_cast<Context>(size / 2); context < size; ++context) {
        best[context] = impossible;
        for (std::uint8_t base = 0; base < 4; ++base) {
          best[context] = std::max(
              best[context], term(column, context, base) + later[background.after(context, base)]);
        }
      }
    }
    return best;
  }

  const Background& background;
  std::span<const Column> columns;
};

}  // namespace

// Visits the words that end alike. One thread's.
class SeedSearch::Walk {
 public:
  // A pattern in the low half, and its slack above.
  using Live = std::int32_t;

  Walk(const SeedSearch& search, int shared_bases) : search_(search), shared_bases_(shared_bases) {
    live_.resize(4L * (search.length_ + 1) * search.patterns_);
  }

  // Calls visit(word, its live patterns) in the order of the words, for all whose last
  // `shared_bases` are `ending`. It leaves out some that have no pattern.
  template <class Visit>
  void run(uint32_t ending, const Visit& visit) {
    const int order = search_.order_;
    const auto base_at = [&](int spelt) { return ending >> 2 * (shared_bases_ - 1 - spelt) & 3; };
    uint32_t context = 0;
    for (int spelt = 0; spelt < order; ++spelt) context = search_.before(context, base_at(spelt));
    const int16_t* slacks = &search_.slacks_[int64_t{context} * search_.patterns_];
    std::span<Live> live(room_for(order, 0), 0);
    for (int pattern = 0; pattern < search_.patterns_; ++pattern) {
      live.data()[live.size()] = slacks[pattern] << 16 | pattern;
      live = {live.data(), live.size() + (slacks[pattern] >= 0 ? 1 : 0)};
    }
    for (int spelt = order; spelt < shared_bases_; ++spelt) {
      live = branch(spelt, context, live)[base_at(spelt)];
      context = search_.before(context, base_at(spelt));
    }
    descend(shared_bases_, ending, context, live, visit);
  }

 private:
  Live* room_for(int spelt, int base) { return &live_[(4L * spelt + base) * search_.patterns_]; }

  // Those that live on after each base. No branch depends on a slack.
  std::array<std::span<Live>, 4> branch(int spelt, uint32_t context, std::span<const Live> live) {
    const Losses* losses = &search_.losses_[search_.row_of(spelt, context)];
    std::array<Live*, 4> ends{};
    for (int base = 0; base < 4; ++base) ends[base] = room_for(spelt + 1, base);
    for (const Live parent : live) {
      const Losses& loss = losses[parent & 0xffff];
#pragma GCC unroll 4
      for (int base = 0; base < 4; ++base) {
        const Live child = parent - (loss[base] << 16);
        *ends[base] = child;
        ends[base] += child >= 0 ? 1 : 0;
      }
    }
    std::array<std::span<Live>, 4> children;
    for (int base = 0; base < 4; ++base) children[base] = {room_for(spelt + 1, base), ends[base]};
    return children;
  }

  template <class Visit>
  void descend(int spelt, uint32_t ending, uint32_t context, std::span<const Live> live,
               const Visit& visit) {
    if (live.empty()) return;
    const auto children = branch(spelt, context, live);
    for (uint32_t base = 0; base < 4; ++base) {
      if (spelt + 1 == search_.length_) {
        visit(4 * ending + base, children[base]);
      } else {
        descend(spelt + 1, 4 * ending + base, search_.before(context, base), children[base], visit);
      }
    }
  }

  const SeedSearch& search_;
  int shared_bases_;
  Unwritten<Live> live_;  // By the number of bases spelt, and the latest.
};

SeedSearch::SeedSearch(const Model& model, int length)
    : order_(model.background.order),
      length_(length),
      patterns_(static_cast<int>(model.patterns.size())),
      seeds_(patterns_),
      slacks_(int64_t{patterns_} << 2 * order_),
      losses_(row_of(length, 0)) {
  parallel_ranges(patterns_, order_ < 2 ? 256 : 32, [&](int64_t first, int64_t end) {
    for (int64_t pattern = first; pattern < end; ++pattern)
      tabulate(model, static_cast<int>(pattern));
  });
}

int64_t SeedSearch::memory_for(const Model& model, int length) {
  const int order = model.background.order;
  return std::ssize(model.patterns) * (length - order) * int64_t{sizeof(Losses)} << 2 * order;
}

void SeedSearch::tabulate(const Model& model, int pattern) {
  const BestParts parts{model.background, model.columns_of(model.patterns[pattern])};
  const int end = (seeds_[pattern] = choose_seed(parts.columns, length_)) + length_;
  const auto best_before = parts.before(end);
  const std::vector<double> best_after = parts.from(end);
  const Context full = 1U << 2 * order_;
  const auto best_with = [&](Context last) {
    return best_before[end][full + last] + best_after[full + last];
  };
  double best = impossible;
  for (Context last = 0; last < full; ++last) best = std::max(best, best_with(last));
  const double spare = best - model.patterns[pattern].threshold + rounding_guard;
  const auto in_units = [&](double loss) {
    const double units = spare > 0 ? loss / spare * whole_slack : whole_slack + 1;
    return static_cast<int16_t>(std::clamp<double>(units, 0, whole_slack + 1));
  };
  for (Context last = 0; last < full; ++last) {
    slacks_[int64_t{last} * patterns_ + pattern] =
        static_cast<int16_t>(whole_slack - in_units(best - best_with(last)));
  }
  // A base completes the context of the column `order` places after it.
  for (int spelt = order_; spelt < length_; ++spelt) {
    const int column = end - 1 - spelt + order_;
    for (Context context = 0; context < full; ++context) {
      for (uint32_t base = 0; base < 4; ++base) {
        const Context earlier = full + before(context, base);
        const auto scored = static_cast<std::uint8_t>((base << 2 * order_ | context) % 4);
        losses_[row_of(spelt, context) + pattern][base] =
            in_units(best_before[column + 1][full + context] - best_before[column][earlier] -
                     parts.term(column, earlier, scored));
      }
    }
  }
}

std::vector<double> SeedSearch::shares() const {
  constexpr int samples = 1024;
  std::vector<double> shares(patterns_);
  parallel_ranges(patterns_, 128, [&](int64_t first, int64_t end) {
    std::vector<int> slacks(end - first);
    for (int sample = 0; sample < samples; ++sample) {
      std::uint64_t bases = SplitMix(0).bits(sample);
      uint32_t context = static_cast<uint32_t>(bases) % (1U << 2 * order_);
      bases >>= 2 * order_;
      std::copy_n(&slacks_[int64_t{context} * patterns_ + first], end - first, slacks.begin());
      for (int spelt = order_; spelt < length_; ++spelt, bases >>= 2) {
        const Losses* losses = &losses_[row_of(spelt, context) + first];
        for (int64_t i = 0; i < end - first; ++i) slacks[i] -= losses[i][bases % 4];
        context = before(context, bases % 4);
      }
      for (int64_t i = first; i < end; ++i) shares[i] += slacks[i - first] >= 0 ? 1.0 / samples : 0;
    }
  });
  return shares;
}

// One walk counts and a second writes, so nothing is sorted or copied.
void SeedSearch::fill(Filter& filter) const {
  constexpr int64_t least_words_of_a_part = 1 << 12;
  const int shared_bases = std::max(order_, 4);
  const int64_t endings = 1 << 2 * shared_bases;
  const int64_t words = 1 << 2 * (length_ - shared_bases);  // Of each ending.
  const auto each_ending = [&](const auto& body) {
    const int64_t grain =
        std::max<int64_t>(2, least_words_of_a_part / words / (1 + patterns_ / 64));
    parallel_ranges(endings, grain, [&](int64_t first, int64_t end) {
      Walk walk(*this, shared_bases);
      for (int64_t ending = first; ending < end; ++ending)
        body(walk, static_cast<uint32_t>(ending), std::span(&filter.lists[ending * words], words));
    });
  };
  filter.seed_length = length_;
  for (int pattern = 0; pattern < patterns_; ++pattern)
    filter.rules[pattern].seed = seeds_[pattern];

  filter.lists.resize(endings * words + 1);
  std::vector<uint32_t> firsts(endings + 1);
  each_ending([&](Walk& walk, uint32_t ending, std::span<uint32_t> lengths) {
    std::ranges::fill(lengths, 0);
    walk.run(ending, [&](uint32_t word, auto live) {
      filter.lists[word] = static_cast<uint32_t>(live.size());
    });
    firsts[ending + 1] = std::reduce(lengths.begin(), lengths.end());
  });
  std::partial_sum(firsts.begin(), firsts.end(), firsts.begin());

  filter.lists.back() = firsts.back();
  filter.candidates.resize(firsts.back() + Filter::padding);
  std::fill_n(&filter.candidates[firsts.back()], Filter::padding, 0);
  each_ending([&](Walk& walk, uint32_t ending, std::span<uint32_t> lengths) {
    std::exclusive_scan(lengths.begin(), lengths.end(), lengths.begin(), firsts[ending]);
    std::uint16_t* next = &filter.candidates[firsts[ending]];
    walk.run(ending, [&](uint32_t /*word*/, auto live) {
      for (const Walk::Live one : live) *next++ = static_cast<std::uint16_t>(one);
    });
  });
}

}  // namespace reprise::motif
