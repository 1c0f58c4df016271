// The odd-even order: neighbouring columns are rotated and change places, from column 0 in one
// round and from column 1 in the next. So n rounds take every pair once.
#include "reference/svd/lanes.hpp"

#include <algorithm>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include "reference/support/pack.hpp"
#include "reference/svd/view.hpp"

namespace reprise::svd {
namespace {

constexpr int most_packs = 4;
constexpr int most_sweeps = 30;

// The lanes of a and then of b, from lane `first` on.
template <int first, class P>
P window(P a, P b) {
  return [&]<int... lane>(std::integer_sequence<int, lane...>) -> P {
    return __builtin_shufflevector(a, b, (first + lane)...);
  }(std::make_integer_sequence<int, lanes<LaneOf<P>>>());
}

template <class T, int packs>
class Sweeper {
 public:
  using R = Real<T>;
  using Line = std::array<Pack<R>, packs>;
  static constexpr int parts = is_complex_v<T> ? 2 : 1;

  // A row's even and odd columns, as real and imaginary parts.
  struct Row {
    T operator[](int j) const {
      const auto& side = j % 2 == 0 ? x : y;
      T value;
      for (int part = 0; part < parts; ++part)
        reinterpret_cast<R*>(&value)[part] = side[part][j / 2 / lanes<R>][j / 2 % lanes<R>];
      return value;
    }
    void set(int j, T value) {
      auto& side = j % 2 == 0 ? x : y;
      for (int part = 0; part < parts; ++part)
        reinterpret_cast<R*>(side[part].data())[j / 2] = reinterpret_cast<R*>(&value)[part];
    }

    std::array<Line, parts> x, y;
  };

  // Rotates the n columns of `a` until they are orthogonal, and those of `v` alike.
  static bool orthogonalise(std::span<Row> a, std::span<Row> v, int n) {
    Products products;
    for (const Row& row : a) products.add(row);
    for (int sweep = 0; sweep < most_sweeps; ++sweep) {
      Largest largest;
      for (int round = 0; round < n; round += 2) {
        products = play<true>(a, v, rotations(products, n / 2, largest));
        products = play<false>(a, v, rotations(products, (n - 1) / 2, largest));
      }
      if (!products.are_in_range(n)) return false;
      // What a sweep leaves of a cosine is that times the angle of a later rotation.
      if (most_of(largest.cosine) * std::max(most_of(largest.cosine), most_of(largest.tangent)) <=
          unit_roundoff<T> * unit_roundoff<T>)
        return true;
    }
    return false;
  }

 private:
  // |x|^2, |y|^2 and x^H y.
  struct Products {
    [[gnu::always_inline]] void add(const Row& row) {
#pragma GCC unroll 4
      for (int p = 0; p < packs; ++p) {
        for (int part = 0; part < parts; ++part) {
          xx[p] += row.x[part][p] * row.x[part][p];
          yy[p] += row.y[part][p] * row.y[part][p];
          real[p] += row.x[part][p] * row.y[part][p];
        }
        if constexpr (is_complex_v<T>)
          imag[p] += row.x[0][p] * row.y[1][p] - row.x[1][p] * row.y[0][p];
      }
    }
    // Whether the square of a cosine of u would not underflow. NaN fails.
    bool are_in_range(int n) const {
      const R least = std::sqrt(std::numeric_limits<R>::min()) / unit_roundoff<T>;
      return std::ranges::all_of(std::views::iota(0, n), [&](int j) {
        return (j % 2 == 0 ? xx : yy)[j / 2 / lanes<R>][j / 2 % lanes<R>] > least;
      });
    }

    Line xx{}, yy{}, real{}, imag{};
  };
  struct Rotations {
    Line c, real, imag;
  };
  struct Largest {  // Squares, over a sweep.
    Pack<R> cosine{}, tangent{};
  };

  static R most_of(Pack<R> pack) {
    return std::ranges::max(std::bit_cast<std::array<R, lanes<R>>>(pack));
  }

  // The lanes past the pairs get a quarter turn, which undoes the change of places.
  [[gnu::always_inline]] static Rotations rotations(const Products& of, int pairs,
                                                    Largest& largest) {
    constexpr R tolerance = 4 * unit_roundoff<T>;
    const Pack<R> zero{};
    Rotations found;
#pragma GCC unroll 4
    for (int p = 0; p < packs; ++p) {
      const auto is_pair = lane_numbers<R>() < static_cast<R>(pairs - p * lanes<R>);
      const Pack<R> square = of.real[p] * of.real[p] + of.imag[p] * of.imag[p];
      const Pack<R> norms = of.xx[p] * of.yy[p];
      const auto turns = is_pair & (square > tolerance * tolerance * norms);
      const Pack<R> gap = (of.yy[p] - of.xx[p]) * R{0.5};
      const Pack<R> root = pack_sqrt(gap * gap + square);
      const Pack<R> inverse = turns ? 1 / (gap < 0 ? gap - root : gap + root) : zero;
      const Pack<R> tangent = square * inverse * inverse;
      const Pack<R> cosine = turns ? square / norms : zero;
      const Pack<R> c = 1 / pack_sqrt(1 + tangent);
      found.c[p] = is_pair ? c : zero;
      found.real[p] = is_pair ? of.real[p] * inverse * c : zero + 1;
      found.imag[p] = of.imag[p] * inverse * c;
      largest.cosine = cosine > largest.cosine ? cosine : largest.cosine;
      largest.tangent = tangent > largest.tangent ? tangent : largest.tangent;
    }
    return found;
  }

  // (x, y) <- (s x + c y, c x - conj(s) y). Then x moves by a lane, to meet its next partner.
  template <bool moves_down>
  [[gnu::always_inline]] static void turn(Row& row, const Rotations& by) {
    const Row old = row;
#pragma GCC unroll 2
    for (int part = 0; part < parts; ++part) {
      Line x;
#pragma GCC unroll 4
      for (int p = 0; p < packs; ++p) {
        x[p] = by.real[p] * old.x[part][p] + by.c[p] * old.y[part][p];
        Pack<R> y = by.c[p] * old.x[part][p] - by.real[p] * old.y[part][p];
        if constexpr (is_complex_v<T>) {
          const Pack<R> imag = part == 0 ? -by.imag[p] : by.imag[p];
          x[p] += imag * old.x[1 - part][p];
          y += imag * old.y[1 - part][p];
        }
        row.y[part][p] = y;
      }
#pragma GCC unroll 4
      for (int p = 0; p < packs; ++p) {
        row.x[part][p] = moves_down ? window<1>(x[p], x[(p + 1) % packs])
                                    : window<lanes<R> - 1>(x[(p + packs - 1) % packs], x[p]);
      }
    }
  }

  // One round. It returns the products for the next.
  template <bool moves_down>
  [[gnu::always_inline]] static Products play(std::span<Row> a, std::span<Row> v,
                                              const Rotations by) {
    Products next;
    for (Row& row : a) {
      turn<moves_down>(row, by);
      next.add(row);
    }
    for (Row& row : v) turn<moves_down>(row, by);
    return next;
  }
};

template <class T, int packs>
bool decompose(const Batch<T>& batch, std::int64_t matrix) {
  using R = Real<T>;
  const Shape own = batch.shape_of(matrix);
  const int m = std::max(own.rows, own.columns);
  const int n = own.values();
  if (n > 2 * packs * lanes<R>) {
    if constexpr (packs < most_packs) return decompose<T, packs + 1>(batch, matrix);
    return false;
  }
  const bool wide = own.rows < own.columns;
  const bool vectors = wants_vectors(batch);
  Matrix<T> left = view(batch.a, matrix, own.rows, own.columns);
  if (wide) left.adjointInPlace();
  // As large as the squares of the products allow, which leaves the most room for small values.
  const R size = Eigen::Map<const Vector<R>>(reinterpret_cast<const R*>(left.data()),
                                             left.size() * Sweeper<T, packs>::parts)
                     .cwiseAbs()
                     .maxCoeff();
  if (!(size > 0 && size < std::sqrt(std::numeric_limits<R>::max()))) return false;
  const R scale =
      std::ldexp(R{1}, std::numeric_limits<R>::max_exponent / 4 - 10 - std::ilogb(size));
  if (!std::isfinite(scale)) return false;

  std::vector<typename Sweeper<T, packs>::Row> rows(m + (vectors ? n : 0));
  const auto a = std::span(rows).first(m);
  const auto v = std::span(rows).subspan(m);
  for (int j = 0; j < n; ++j) {
    for (int i = 0; i < m; ++i) a[i].set(j, left(i, j) * scale);
    if (vectors) v[j].set(j, 1);
  }
  if (!Sweeper<T, packs>::orthogonalise(a, v, n)) return false;

  // Rounding lets a column's norm drift alike in A and in V.
  struct Column {
    int index;
    R norm, drift;
  };
  std::vector<Column> columns(n);
  for (int j = 0; j < n; ++j) {
    const auto norm = [j](const auto& part) {
      double square = 0;
      for (const auto& row : part) square += Eigen::numext::abs2(row[j]);
      return static_cast<R>(std::sqrt(square));
    };
    columns[j] = {j, norm(a), vectors ? norm(v) : 1};
  }
  std::ranges::sort(columns, std::greater(), [](const Column& c) { return c.norm / c.drift; });
  Vector<R> s(n);
  Matrix<T> right(v.size(), n);
  for (int j = 0; j < n; ++j) {
    const auto [index, norm, drift] = columns[j];
    s[j] = norm / drift / scale;
    for (int i = 0; vectors && i < m; ++i) left(i, j) = a[i][index] * (1 / norm);
    for (int i = 0; vectors && i < n; ++i) right(i, j) = v[i][index] * (1 / drift);
  }
  store(batch, matrix, wide ? right : left, s, wide ? left : right);
  batch.sweeps[matrix] = 0;
  return true;
}

}  // namespace

template <class T>
bool jacobi_in_lanes(const Batch<T>& batch, std::int64_t matrix) {
  return decompose<T, 1>(batch, matrix);
}

#define REPRISE_INSTANTIATE(T) template bool jacobi_in_lanes(const Batch<T>&, std::int64_t);
REPRISE_FOR_EACH_SCALAR(REPRISE_INSTANTIATE)

}  // namespace reprise::svd
