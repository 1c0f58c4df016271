// The rows go in blocks that fit the cache, with a row in each lane. A complex column is two real
// ones, so the same real kernels serve every type.
#include "reference/svd/tall.hpp"

#include <utility>
#include <vector>

#include "reference/support/threads.hpp"

namespace reprise::svd {
namespace {

constexpr int tile = 4;          // A kernel keeps tile x tile packs in registers.
constexpr int block_packs = 32;  // In each column of a block.
constexpr std::int64_t most_parts = 64;
constexpr std::int64_t least_products_per_part = 200000;  // Of packs, which repay waking a thread.

template <class T>
constexpr int reals = is_complex_v<T> ? 2 : 1;
template <class T>
constexpr int block_rows = block_packs * lanes<Real<T>>;

constexpr std::int64_t pieces(std::int64_t count, std::int64_t size) {
  return (count + size - 1) / size;
}

// Its rows and columns are padded with zeros, to whole packs and tiles.
template <class R>
struct Block {
  Pack<R>* column(int index) const { return data + std::int64_t{index} * pitch; }
  R* numbers(int index) const { return reinterpret_cast<R*>(column(index)); }
  int packs() const { return static_cast<int>(pieces(rows, lanes<R>)); }

  Pack<R>* data;
  int pitch;
  int width;
  int first_row;
  int rows;
};

// The even or the odd lanes of a, and then of b.
template <int parity, class P>
P alternate(P a, P b) {
  return [&]<int... lane>(std::integer_sequence<int, lane...>) -> P {
    return __builtin_shufflevector(a, b, (2 * lane + parity)...);
  }(std::make_integer_sequence<int, lanes<LaneOf<P>>>());
}

// Reads the packs as a table of `length` numbers a row, and transposes it.
template <int length, class P, std::size_t count>
[[gnu::always_inline]] inline void transpose(std::array<P, count>& packs) {
#pragma GCC unroll 4
  for (int span = 1; span < length; span *= 2) {
    const std::array<P, count> old = packs;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < count / 2; ++i) {
      packs[i] = alternate<0>(old[2 * i], old[2 * i + 1]);
      packs[i + count / 2] = alternate<1>(old[2 * i], old[2 * i + 1]);
    }
  }
}

// Calls move(how many packs to transpose at once, their distance). Short rows may share a pack.
template <class R, int count = 2>
void with_packs_for(int length, const auto& move) {
  if constexpr (count == lanes<R>) {
    move(std::integral_constant<int, count>(), std::int64_t{length});
  } else if (length == count) {
    move(std::integral_constant<int, count>(), std::int64_t{lanes<R>});
  } else {
    with_packs_for<R, 2 * count>(length, move);
  }
}

// How many of a block's first rows can move as whole packs. The last pack of a row runs on
// into the next rows, which must be the block's own.
template <class T>
int rows_in_packs(const Matrices<T>& matrix, int columns, int rows) {
  constexpr int side = lanes<Real<std::remove_const_t<T>>>;
  if (matrix.column_stride != 1 || matrix.row_stride != columns) return 0;
  const int length = columns * reals<std::remove_const_t<T>>;
  const int overrun = side % length == 0 && length > 1 ? 0 : (side - length % side) % side;
  const auto spare = static_cast<int>(pieces(overrun, length));
  return std::max(rows - spare, 0) / side * side;
}

// Calls move(the number in the matrix, that in the block), from the block's row `first` on.
template <class T, class R>
void for_numbers(const Matrices<T>& matrix, int columns, const Block<R> block, int first,
                 const auto& move) {
  constexpr int parts = reals<std::remove_const_t<T>>;
  using Number = std::conditional_t<std::is_const_v<T>, const R, R>;
  const auto with_step = [&](auto step) {
    for (int j = 0; j < columns; ++j) {
      auto* outer = reinterpret_cast<Number*>(&matrix(0, block.first_row, j));
      R* inner = block.numbers(parts * j);
#pragma GCC ivdep
      for (std::int64_t i = first; i < block.rows; ++i) {
        for (int part = 0; part < parts; ++part)
          move(outer[i * step * parts + part], inner[i + part * block.pitch * lanes<R>]);
      }
    }
  };
  matrix.row_stride == 1 ? with_step(std::integral_constant<int, 1>())
                         : with_step(matrix.row_stride);
}

template <class T, class R>
void load(const Matrices<const T>& a, int columns, const Block<R> block) {
  const int length = columns * reals<T>;
  for (int j = 0; j < length; ++j) block.column(j)[block.packs() - 1] = Pack<R>{};
  for (int j = length; j < block.width; ++j) std::fill_n(block.column(j), block.packs(), Pack<R>{});
  const int whole = rows_in_packs(a, columns, block.rows);
  with_packs_for<R>(length, [=]<int count>(std::integral_constant<int, count>, std::int64_t step) {
    for (int row = 0; row < whole; row += lanes<R>) {
      const auto* from = reinterpret_cast<const R*>(&a(0, block.first_row + row, 0));
      for (int j = 0; j < length; j += lanes<R>) {
        std::array<Pack<R>, count> packs;
#pragma GCC unroll 16
        for (int i = 0; i < count; ++i) packs[i] = load_pack(from + i * step + j);
        transpose<count>(packs);
#pragma GCC unroll 16
        for (int i = 0; i < count; ++i) {
          if (j + i < length) block.column(j + i)[row / lanes<R>] = packs[i];
        }
      }
    }
  });
  for_numbers(a, columns, block, whole, [](R outer, R& inner) { inner = outer; });
}

template <class T, class R>
void store(const Matrices<T>& out, int columns, const Block<R> block) {
  const int length = columns * reals<T>;
  const int whole = rows_in_packs(out, columns, block.rows);
  with_packs_for<R>(length, [=]<int count>(std::integral_constant<int, count>, std::int64_t step) {
    for (int row = 0; row < whole; row += lanes<R>) {
      auto* to = reinterpret_cast<R*>(&out(0, block.first_row + row, 0));
      // From the right, so that what runs on into the next row is then overwritten.
      for (int j = (length - 1) / lanes<R> * lanes<R>; j >= 0; j -= lanes<R>) {
        std::array<Pack<R>, count> packs;
#pragma GCC unroll 16
        for (int i = 0; i < count; ++i)
          packs[i] = block.column(std::min(j + i, length - 1))[row / lanes<R>];
        transpose<lanes<R>>(packs);
#pragma GCC unroll 16
        for (int i = 0; i < count; ++i) store_pack(to + i * step + j, packs[i]);
      }
    }
  });
  for_numbers(out, columns, block, whole, [](R& outer, R inner) { outer = inner; });
}

// The inner products of a tile of columns from `left` with one from `right`, by columns.
template <class R>
Eigen::Array<R, tile, tile> inner_products(const Block<R> block, int left, int right) {
  std::array<Pack<R>, std::size_t{tile} * tile> sums{};
  for (int pack = 0; pack < block.packs(); ++pack) {
#pragma GCC unroll 16
    for (int i = 0; i < tile * tile; ++i)
      sums[i] += block.column(left + i % tile)[pack] * block.column(right + i / tile)[pack];
  }
#pragma GCC unroll 4
  for (int span = 2; span <= lanes<R>; span *= 2) {
    const int groups = tile * tile / span;
#pragma GCC unroll 8
    for (int i = 0; i < groups; ++i) {
      sums[i] =
          alternate<0>(sums[2 * i], sums[2 * i + 1]) + alternate<1>(sums[2 * i], sums[2 * i + 1]);
    }
  }
  Eigen::Array<R, tile, tile> products;
#pragma GCC unroll 8
  for (int i = 0; i < tile * tile / lanes<R>; ++i)
    store_pack(products.data() + i * lanes<R>, sums[i]);
  return products;
}

// The tiles of a Gram matrix up to the diagonal. It is Kahan's sum, or the rounding of a long
// column would add up.
template <class R>
class GramSum {
 public:
  using Tile = Eigen::Array<R, tile, tile>;

  void add(const Block<R> block) {
    entries_.resize(index(0, block.width));
    for (int right = 0; right < block.width; right += tile) {
      for (int left = 0; left <= right; left += tile)
        entries_[index(left, right)].add(inner_products(block, left, right));
    }
  }
  void add(const GramSum& other) {
    for (std::size_t i = 0; i < entries_.size(); ++i) entries_[i].add(other.entries_[i].total);
  }
  R operator()(int i, int j) const { return entries_[index(i, j)].total(i % tile, j % tile); }

 private:
  struct Entry {
    void add(const Tile& term) {
      const Tile corrected = term - excess;
      const Tile next = total + corrected;
      excess = (next - total) - corrected;
      total = next;
    }
    Tile total = Tile::Zero();
    Tile excess = Tile::Zero();
  };

  static std::size_t index(std::size_t i, std::size_t j) {
    return j / tile * (j / tile + 1) / 2 + i / tile;
  }

  std::vector<Entry> entries_;
};

// For `height` packs of rows: to = from M. If it `divides`, to = from M^-1 in place, by
// substitution, and M's diagonal holds the reciprocals.
template <bool divides, int height, class R>
void combine_rows(const Block<R> from, const Matrix<R>& m, const Block<R> to, int pack) {
  const std::int64_t width = from.width;
  for (int first = 0; first < width; first += tile) {
    const R* factors = &m(0, first);
    std::array<std::array<Pack<R>, height>, tile> sums{};
    for (int k = 0; k < (divides ? first : width); ++k) {
#pragma GCC unroll 16
      for (int i = 0; i < tile * height; ++i)
        sums[i / height][i % height] +=
            from.column(k)[pack + i % height] * factors[i / height * width + k];
    }
#pragma GCC unroll 16
    for (int i = 0; i < tile * height; ++i) {
      const int j = i / height;
      Pack<R>& sum = sums[j][i % height];
      if constexpr (divides) {
#pragma GCC unroll 4
        for (int k = 0; k < j; ++k) sum += sums[k][i % height] * factors[j * width + first + k];
        sum = (from.column(first + j)[pack + i % height] - sum) * factors[j * width + first + j];
      }
      to.column(first + j)[pack + i % height] = sum;
    }
  }
}

template <bool divides, class R>
void combine(const Block<R> from, const Matrix<R>& m, const Block<R> to) {
  int pack = 0;
  for (; pack + tile <= from.packs(); pack += tile) combine_rows<divides, tile>(from, m, to, pack);
  for (; pack + 2 <= from.packs(); pack += 2) combine_rows<divides, 2>(from, m, to, pack);
  if (pack < from.packs()) combine_rows<divides, 1>(from, m, to, pack);
}

// What multiplies a block's real columns as `m` does the matrix's own.
template <class T>
Matrix<Real<T>> real_form(const Matrix<T>& m, int width) {
  Matrix<Real<T>> form = Matrix<Real<T>>::Zero(width, width);
  for (Eigen::Index j = 0; j < m.cols(); ++j) {
    for (Eigen::Index i = 0; i < m.rows(); ++i) {
      if constexpr (is_complex_v<T>) {
        form(2 * i, 2 * j) = form(2 * i + 1, 2 * j + 1) = m(i, j).real();
        form(2 * i, 2 * j + 1) = m(i, j).imag();
        form(2 * i + 1, 2 * j) = -m(i, j).imag();
      } else {
        form(i, j) = m(i, j);
      }
    }
  }
  return form;
}

}  // namespace

template <class T>
Tall<T>::Tall(const Matrices<const T>& a, int rows, int columns)
    : a_(a),
      rows_(rows),
      columns_(columns),
      width_(static_cast<int>(pieces(std::int64_t{columns} * reals<T>, tile)) * tile),
      // Odd, or the columns would compete for a few sets of the cache.
      pitch_(static_cast<int>(pieces(std::min(rows, block_rows<T>), lanes<Real<T>>)) | 1),
      blocks_(pieces(rows, block_rows<T>)),
      // A part has no fewer rows than columns, so the parts' sums take no more memory than Q.
      blocks_per_part_(std::max(
          {pieces(blocks_, most_parts), pieces(width_, block_rows<T>),
           pieces(least_products_per_part, std::int64_t{block_packs} * width_ * (width_ + 8))})) {}

template <class T>
auto Tall<T>::allocate(std::int64_t blocks) const -> Packs {
  return Packs(new Pack<Real<T>>[blocks * width_ * pitch_]);
}

// Calls visit(part, block, a spare block) for each block of Q.
template <class T>
void Tall<T>::for_blocks(const auto& visit) {
  parallel_ranges(blocks_, blocks_per_part_, [&](std::int64_t first, std::int64_t end) {
    const std::int64_t size = std::int64_t{width_} * pitch_;
    const Packs scratch = allocate(2);
    for (std::int64_t index = first; index < end; ++index) {
      const auto row = static_cast<int>(index * block_rows<T>);
      const Block<Real<T>> block{kept_ ? &kept_[index * size] : &scratch[size], pitch_, width_, row,
                                 std::min(block_rows<T>, rows_ - row)};
      Block<Real<T>> spare = block;
      spare.data = scratch.get();
      if (!is_divided_) load(a_, columns_, block);
      visit(first / blocks_per_part_, block, spare);
    }
  });
}

template <class T>
Matrix<T> Tall<T>::gram_after(const auto& change) {
  std::vector<GramSum<Real<T>>> sums(pieces(blocks_, blocks_per_part_));
  for_blocks([&](std::int64_t part, const auto& block, const auto&) {
    change(block);
    sums[part].add(block);
  });
  auto& sum = sums.front();
  for (std::size_t part = 1; part < sums.size(); ++part) sum.add(sums[part]);
  Matrix<T> gram(columns_, columns_);
  for (int j = 0; j < columns_; ++j) {
    for (int i = 0; i <= j; ++i) {
      if constexpr (is_complex_v<T>) {
        gram(i, j) = {sum(2 * i, 2 * j) + sum(2 * i + 1, 2 * j + 1),
                      sum(2 * i, 2 * j + 1) - sum(2 * i + 1, 2 * j)};
      } else {
        gram(i, j) = sum(i, j);
      }
      gram(j, i) = Eigen::numext::conj(gram(i, j));
    }
  }
  return gram;
}

template <class T>
Matrix<T> Tall<T>::gram() {
  return gram_after([](const auto&) {});
}

template <class T>
Matrix<T> Tall<T>::divide(const Matrix<T>& r, const Vector<Real<T>>& nudge) {
  Matrix<Real<T>> form = real_form(r, width_);
  for (int j = 0; j < columns_ * reals<T>; ++j) form(j, j) = 1 / form(j, j);
  if (!kept_) kept_ = allocate(blocks_);
  Matrix<T> gram = gram_after([&](const auto& block) {
    const auto end = std::min<std::int64_t>(nudge.size(), block.first_row + block.rows);
    for (int j = block.first_row; j < end; ++j)
      block.numbers(reals<T> * j)[j - block.first_row] += nudge[j];
    combine<true>(block, form, block);
  });
  is_divided_ = true;
  return gram;
}

template <class T>
void Tall<T>::multiply(const Matrix<T>& w, const Matrices<T>& out, bool conjugates) {
  Matrix<Real<T>> form = real_form(w, width_);
  for (int j = 1; conjugates && is_complex_v<T> && j < width_; j += 2) form.col(j) *= -1;
  for_blocks([&](std::int64_t, const auto& block, const auto& product) {
    combine<false>(block, form, product);
    store(out, columns_, product);
  });
}

#define REPRISE_INSTANTIATE(T) template class Tall<T>;
REPRISE_FOR_EACH_SCALAR(REPRISE_INSTANTIATE)

}  // namespace reprise::svd
