#include "reference/tebd/saved.hpp"

#include <algorithm>
#include <span>
#include <stdexcept>

#include "reference/support/threads.hpp"
#include "reference/tebd/mps.hpp"

namespace reprise::tebd {
namespace {

using Complex = std::complex<double>;

void require(bool holds, const char* complaint) {
  if (!holds) throw std::invalid_argument(complaint);
}

// B[., s, .] with its padding.
template <class Element>
auto slice(Element* tensor, int s, int d, int chi) {
  using Plain = RowMajorMatrix<Complex>;
  return Eigen::Map<std::conditional_t<std::is_const_v<Element>, const Plain, Plain>, 0,
                    Eigen::OuterStride<>>(tensor + s * chi, chi, chi,
                                          Eigen::OuterStride<>(d * chi));
}

template <class T>
void make_canonical(const Chain<Complex>& chain, std::int64_t set) {
  const ChainShape& shape = chain.shape;
  const auto part = [&](int site, int s) {
    return slice(chain.tensor(set, site), s, shape.d, shape.chi);
  };
  for (int s = 0; s < shape.d; ++s) {
    require(part(0, s).bottomRows(shape.chi - 1).isZero(0) &&
                part(shape.sites - 1, s).rightCols(shape.chi - 1).isZero(0),
            "the chain is open, so at its two ends only the bond's index 0 may be in use");
  }
  Eigen::Map<Vector<Complex>> all(chain.tensor(set, 0), shape.sites * shape.tensor_size());
  reference::Mps<T> mps;
  if constexpr (is_complex_v<T>) {
    mps = reference::canonical_form(all.data(), shape);
  } else {
    mps = reference::canonical_form(Vector<T>(all.real()).data(), shape);
  }
  all.setZero();
  for (int site = 0; site < shape.sites; ++site) {
    for (int s = 0; const Matrix<T>& b : mps.sites[site])
      part(site, s++).topLeftCorner(b.rows(), b.cols()) = b.template cast<Complex>();
  }
  for (int cut = 0; const Vector<double>& values : mps.schmidt)
    std::ranges::copy(values, chain.values(set, cut++));
}

// Its entries at bond indices that have no weight are cleared.
void tidy_site(const Square& square, std::int64_t set, int site, Complex* tensor) {
  const int chi = square.shape.chi;
  Eigen::Map<Vector<Complex>> entries(tensor, square.shape.tensor_size());
  for (std::int64_t n = 0; n < entries.size(); ++n) {
    std::int64_t digits = n;
    for (int leg = down; leg >= left; --leg, digits /= chi) {
      if (square.weights_on(set, site, leg)[digits % chi] == 0) entries[n] = 0;
    }
  }
  require(!entries.isZero(0), "the state is zero");
  entries.stableNormalize();
}

int widest_bond(std::span<const double> weights, int chi) {
  int widest = 1;
  for (std::int64_t n = 0; n < std::ssize(weights); ++n) {
    if (weights[n] != 0) widest = std::max(widest, static_cast<int>(n % chi) + 1);
  }
  return widest;
}

bool has_imaginary_part(std::span<const Complex> values) {
  return std::ranges::any_of(values, [](Complex value) { return value.imag() != 0; });
}

}  // namespace

SavedState SavedState::of_chain(const ChainShape& shape, std::vector<Complex> tensors) {
  require(!tensors.empty() && std::ssize(tensors) == shape.sets * shape.sites * shape.tensor_size(),
          "the tensors do not fit their shape");
  const bool is_complex = has_imaginary_part(tensors);
  std::vector<double> weights(shape.sets * (shape.sites + 1) * shape.chi);
  const Chain<Complex> chain{shape, tensors.data(), weights.data()};
  parallel_for(shape.sets, [&](std::int64_t set) {
    is_complex ? make_canonical<Complex>(chain, set) : make_canonical<double>(chain, set);
  });
  const int widest = widest_bond(weights, shape.chi);
  return {shape.sets,         shape.sites,       1, shape.d, shape.chi, widest, is_complex,
          std::move(tensors), std::move(weights)};
}

SavedState SavedState::of_square(const SquareShape& shape, std::vector<Complex> tensors,
                                 std::vector<double> weights) {
  const std::int64_t sites = shape.sets * shape.sites();
  require(!tensors.empty() && std::ssize(tensors) == sites * shape.tensor_size() &&
              std::ssize(weights) == sites * 2 * shape.chi,
          "the tensors and weights do not fit their shape");
  require(!has_imaginary_part(tensors), "a square's tensors must be real");
  for (std::int64_t bond = 0; bond < 2 * sites; ++bond) {
    Eigen::Map<Vector<double>> own(&weights[bond * shape.chi], shape.chi);
    require(own[0] > 0 && own.minCoeff() >= 0 && std::ranges::is_sorted(own, std::greater()),
            "each bond's weights must descend from a positive one, and none be negative");
    const std::int64_t site = bond / 2 % shape.sites();
    const bool is_outside =
        bond % 2 == 0 ? site % shape.lx == shape.lx - 1 : site / shape.lx == shape.ly - 1;
    require(!is_outside || own.tail(shape.chi - 1).isZero(0),
            "the square is open, so a leg on its boundary has only one weight");
    own.stableNormalize();
  }
  const Square square{shape, nullptr, weights.data()};
  for (std::int64_t at = 0; at < sites; ++at) {
    tidy_site(square, at / shape.sites(), static_cast<int>(at % shape.sites()),
              &tensors[at * shape.tensor_size()]);
  }
  const int widest = widest_bond(weights, shape.chi);
  return {shape.sets, shape.lx, shape.ly,           shape.d,           shape.chi,
          widest,     false,    std::move(tensors), std::move(weights)};
}

std::vector<Complex> SavedState::amplitudes(std::int64_t set) const {
  Matrix<Complex> so_far = Matrix<Complex>::Ones(1, 1);  // (bond, states)
  for (int site = 0; site < lx; ++site) {
    const Complex* tensor = &tensors[(set * lx + site) * chi * d * chi];
    const auto right = std::span(weights).subspan((set * (lx + 1) + site + 1) * chi, chi);
    const int width = widest_bond(right, chi);
    Matrix<Complex> next(d * width, so_far.cols());
    for (int s = 0; s < d; ++s) {
      next.middleRows(s * width, width) =
          Matrix<Complex>(
              slice(tensor, s, d, chi).topLeftCorner(so_far.rows(), width).transpose()) *
          so_far;
    }
    so_far = next.reshaped(width, d * so_far.cols()).eval();
  }
  return {so_far.data(), so_far.data() + so_far.size()};
}

}  // namespace reprise::tebd
