#include "reference/motif/q_values.hpp"

#include <atomic>
#include <cmath>
#include <cstring>
#include <numeric>

#include "reference/support/threads.hpp"

namespace reprise::motif {
namespace {

using std::int64_t;

void add_atomically(int64_t& sum, int64_t more) {
  std::atomic_ref(sum).fetch_add(more, std::memory_order_relaxed);
}

}  // namespace

Significance::Significance(const Model& model, int strands)
    : strands_(strands), matrices_(model.patterns.size() / 2) {
  parallel_for(std::ssize(matrices_), [&](int64_t i) {
    const Pattern& plus = model.patterns[2 * i];
    Matrix& matrix = matrices_[i];
    matrix.width = plus.width;
    matrix.tail = {model.columns_of(plus), model.background, plus.threshold, strands};
    matrix.hits.resize(matrix.tail.steps());
  });
}

void Significance::count_windows(const Fragment& fragment) {
  parallel_ranges(fragment.end - fragment.begin, 1 << 19, [&](int64_t from, int64_t to) {
    const Fragment part = fragment.part(fragment.begin + from, fragment.begin + to);
    const int64_t end = part.end - part.first;
    std::array<int64_t, max_width + 1> starts{};
    for (int64_t start = part.begin - part.first; start < end; ++start) {
      if (part.bases[start] == no_base) continue;
      const auto* gap = static_cast<const std::uint8_t*>(
          std::memchr(part.bases + start, no_base, part.size - start));
      const int64_t stop = gap == nullptr ? part.size : gap - part.bases;
      const int64_t roomy = std::max<int64_t>(0, std::min(stop - max_width, end) - start);
      starts[max_width] += roomy;
      for (start += roomy; start < std::min(stop, end); ++start) ++starts[stop - start];
    }
    for (int width = 1; width <= max_width; ++width) add_atomically(starts_[width], starts[width]);
  });
}

void Significance::count_hits(std::span<const Key> keys, std::span<const double> scores) {
  for (std::size_t i = 0; i < keys.size(); ++i) {
    Matrix& matrix = matrices_[pattern_of(keys[i]) / 2];
    add_atomically(matrix.hits[matrix.tail.step_of(scores[i])], 1);
  }
}

void Significance::rank() {
  parallel_for(std::ssize(matrices_), [&](int64_t i) {
    auto& [width, tail, hits, q_values, q_at_threshold] = matrices_[i];
    const auto windows =
        static_cast<double>(strands_ * std::reduce(starts_.begin() + width, starts_.end()));
    int64_t rank = std::reduce(hits.begin(), hits.end());
    const double p_at_threshold = tail.p_value_at(hits.size() - 1);
    const bool leaves_windows_out = rank > 0 && static_cast<double>(rank) < windows;
    q_at_threshold =
        leaves_windows_out ? p_at_threshold * windows / static_cast<double>(rank) : NAN;
    q_values.resize(hits.size());
    double least = 1;
    for (std::size_t step = hits.size(); step-- > 0; rank -= hits[step]) {
      if (hits[step] > 0)
        least = std::min(least, tail.p_value_at(step) * windows / static_cast<double>(rank));
      q_values[step] = least;
    }
  });
}

std::vector<Significance::Values> Significance::of(std::span<const Key> keys,
                                                   std::span<const double> scores) const {
  std::vector<Values> values(keys.size());
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const Matrix& matrix = matrices_[pattern_of(keys[i]) / 2];
    const std::size_t step = matrix.tail.step_of(scores[i]);
    values[i] = {matrix.tail.p_value_at(step),
                 matrix.q_values.empty() ? NAN : matrix.q_values[step]};
  }
  return values;
}

bool Significance::is_cut_short(int matrix, double q_value) const {
  return matrices_[matrix].q_at_threshold <= q_value;
}

}  // namespace reprise::motif
