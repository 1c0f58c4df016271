// Whole batches: their sizes, their layout, and the work of decomposing them.
#pragma once

#include <algorithm>
#include <complex>
#include <string_view>
#include <vector>

#include "reference/support/splitmix.hpp"
#include "reference/support/view.hpp"
#include "reference/svd/families.hpp"

namespace reprise::svd {

// Throws std::invalid_argument.
inline Family family_named(std::string_view name) {
  const auto found = std::find(family_names.begin(), family_names.end(), name);
  if (found == family_names.end()) throw std::invalid_argument("no such family of matrices");
  return static_cast<Family>(found - family_names.begin());
}

// For a ragged batch: each matrix's rows and columns in turn, from 1 to those of `shape`.
inline std::vector<std::int32_t> random_sizes(const Shape& shape, std::uint64_t seed) {
  const SplitMix stream(SplitMix(seed).bits(0));
  std::vector<std::int32_t> sizes(2 * shape.batch);
  for (std::size_t i = 0; i < sizes.size(); ++i)
    sizes[i] =
        static_cast<std::int32_t>(1 + stream.bits(i) % (i % 2 == 0 ? shape.rows : shape.columns));
  return sizes;
}

// One matrix's singular values, without padding.
template <class T>
std::vector<double> values_of(const Batch<T>& batch, std::int64_t matrix) {
  const Real<T>* first = batch.s + matrix * batch.shape.values();
  return {first, first + batch.shape_of(matrix).values()};
}

// to[matrix, j, i] = from[matrix, i, j], or its conjugate. `to` may leave out the last values of i.
template <class T>
void transpose(View<const T, 3> from, View<T, 3> to, bool conjugate) {
  to.require("the transpose",
             {from.extent(0), from.extent(2), std::min(from.extent(1), to.extent(2))});
  T* next = to.data();
  for (std::int64_t matrix = 0; matrix < to.extent(0); ++matrix) {
    const std::span<const T> source = from[matrix];
    for (std::int64_t j = 0; j < to.extent(1); ++j) {
      for (std::int64_t i = 0; i < to.extent(2); ++i) *next++ = source[i * from.extent(2) + j];
    }
  }
  if constexpr (is_complex_v<T>) {
    if (conjugate) std::ranges::for_each(to.flat(), [](T& value) { value = std::conj(value); });
  }
}

// For one real matrix: the textbook count for Golub and Kahan's method, with QR first where that is
// less. Jacobi's own count is larger.
inline double textbook_operations(const Shape& shape, bool vectors) {
  const double m = std::max(shape.rows, shape.columns);
  const double n = shape.values();
  return n * n *
         (vectors ? std::min(14 * m + 8 * n, 6 * m + 20 * n)
                  : std::min(4 * m - 4 * n / 3, 2 * m + 2 * n));
}

}  // namespace reprise::svd
