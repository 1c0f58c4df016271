#include "reference/tebd/chain.hpp"

#include <vector>

#include "reference/support/threads.hpp"
#include "reference/tebd/blocks.hpp"
#include "reference/tebd/models.hpp"
#include "reference/tebd/truncate.hpp"

namespace reprise::reference {
namespace {

// B[., s, .] of one site, without its padding.
template <class T>
auto slice(const tebd::Chain<T>& chain, std::int64_t set, int site, int s) {
  return Eigen::Map<RowMajorMatrix<T>, 0, Eigen::OuterStride<>>(
      chain.tensor(set, site) + s * chain.shape.chi, chain.dim(set, site), chain.dim(set, site + 1),
      Eigen::OuterStride<>(chain.shape.d * chain.shape.chi));
}

// B_i[., s, .] B_(i+1)[., t, .], at index s d + t.
template <class T>
std::vector<Matrix<T>> two_sites(const tebd::Chain<T>& chain, std::int64_t set, int site) {
  const int d = chain.shape.d;
  std::vector<Matrix<T>> blocks(d * d);
  for (int st = 0; st < d * d; ++st) {
    blocks[st] = times<T>(slice(chain, set, site, st / d), slice(chain, set, site + 1, st % d),
                          chain.shape.method);
  }
  return blocks;
}

// The reduced density matrix of two sites, between the environments of all the others.
template <class T>
Matrix<T> density(const std::vector<Matrix<T>>& blocks, const Matrix<T>& left,
                  const Matrix<T>& right, tebd::Method method) {
  Matrix<T> rho(blocks.size(), blocks.size());
  for (Eigen::Index ket = 0; ket < rho.rows(); ++ket) {
    const Matrix<T> enclosed = times(times(left, blocks[ket], method), right, method);
    for (Eigen::Index bra = 0; bra < rho.rows(); ++bra)
      rho(ket, bra) = blocks[bra].reshaped().dot(enclosed.reshaped());
  }
  return rho / rho.trace();
}

// An environment, with one more site in it.
template <class T>
Matrix<T> absorb(const tebd::Chain<T>& chain, std::int64_t set, const Matrix<T>& environment,
                 int site, bool from_left) {
  const int size = chain.dim(set, from_left ? site + 1 : site);
  Matrix<T> next = Matrix<T>::Zero(size, size);
  for (int s = 0; s < chain.shape.d; ++s) {
    Matrix<T> b = slice(chain, set, site, s);
    if (from_left) b.adjointInPlace();
    next += times<T>(times(b, environment, chain.shape.method), b.adjoint(), chain.shape.method);
  }
  return next / next.trace();
}

// Of the first of the two sites, or the second.
template <class T>
tebd::Spin spin_of(const Matrix<T>& rho, int d, bool second) {
  tebd::Spin spin;
  for (int st = 0; st < d * d; ++st) {
    const int s = second ? st % d : st / d;
    spin.z += tebd::sz_of(s, d) * std::real(rho(st, st));
    if (s + 1 < d) spin.x += tebd::raising_to(s, d) * std::real(rho(st, st + (second ? 1 : d)));
  }
  return spin;
}

template <class T>
void update_bond(const tebd::Chain<T>& chain, const T* gates, std::int64_t set, int site) {
  const tebd::ChainShape& shape = chain.shape;
  const int d = shape.d;
  const int rows = chain.dim(set, site);
  const int columns = chain.dim(set, site + 2);

  // C = G B_i B_(i+1), and theta = L_i C.
  const T* gate = gates + shape.term_offset(set, site);
  const std::vector<Matrix<T>> blocks = two_sites(chain, set, site);
  Matrix<T> c = Matrix<T>::Zero(d * rows, d * columns);
  for (int st = 0; st < d * d; ++st) {
    for (int from = 0; from < d * d; ++from) {
      // The gate's rounding would join the blocks.
      if (shape.method == tebd::Method::blocks && st / d + st % d != from / d + from % d) continue;
      c.block(st / d * rows, st % d * columns, rows, columns) +=
          gate[st * d * d + from] * blocks[from];
    }
  }
  const Vector<double> weights =
      Eigen::Map<Vector<double>>(chain.values(set, site), rows).replicate(d, 1);
  const bool by_gram = shape.method != tebd::Method::plain && chain.suits_gram(set, site + 1);
  const auto [s, v] = right_singular_pairs<T>(weights.asDiagonal() * c, shape, by_gram);

  // B_(i+1) = V^H and B_i = C V / nu, so no Schmidt value is ever divided by.
  const double cutoff = std::max(shape.cutoff, by_gram ? tebd::gram_cutoff : 0);
  const Eigen::Index kept = truncate(s, shape.chi, cutoff, chain.losses[chain.cut(set, site + 1)]);
  const double nu = s.head(kept).norm();
  chain.dims[chain.cut(set, site + 1)] = static_cast<std::int32_t>(kept);
  Eigen::Map<Vector<double>>(chain.values(set, site + 1), shape.chi).setZero().head(kept) =
      s.head(kept) / nu;
  const Matrix<T> first = times<T>(c, v.leftCols(kept) / nu, shape.method);
  std::fill_n(chain.tensor(set, site), 2 * shape.tensor_size(), T{});
  for (int state = 0; state < d; ++state) {
    slice(chain, set, site, state) = first.middleRows(state * rows, rows);
    slice(chain, set, site + 1, state) = v.block(state * columns, 0, columns, kept).adjoint();
  }
}

// How many bonds are worth a thread, by the largest two-site matrix of these sets.
template <class T>
std::int64_t bonds_in_part(const tebd::Chain<T>& chain, std::int64_t first_set, std::int64_t sets) {
  int entries = 1;
  for (std::int64_t set = first_set; set < first_set + sets; ++set) {
    for (int site = 0; site + 1 < chain.shape.sites; ++site)
      entries = std::max(entries, chain.dim(set, site) * chain.dim(set, site + 2));
  }
  return 1 + 2048 / (chain.shape.d * chain.shape.d * entries + 32);
}

}  // namespace

template <class T>
void update_layer(const tebd::Chain<T>& chain, const T* gates, int parity) {
  const int bonds = chain.shape.bonds_in_layer(parity);
  parallel_ranges(chain.shape.sets * bonds, bonds_in_part(chain, 0, chain.shape.sets),
                  [&](std::int64_t first, std::int64_t end) {
                    for (std::int64_t i = first; i < end; ++i)
                      update_bond(chain, gates, i / bonds,
                                  parity + 2 * static_cast<int>(i % bonds));
                  });
}

template <class T>
tebd::Reading measure_chain(const tebd::Chain<T>& chain, const T* terms, std::int64_t set,
                            tebd::Spin* spins) {
  const int sites = chain.shape.sites;
  const int d = chain.shape.d;
  const std::int64_t grain = 16 * bonds_in_part(chain, set, 1);
  std::vector<Matrix<T>> lefts(sites + 1, Matrix<T>::Ones(1, 1));
  std::vector<Matrix<T>> rights = lefts;
  parallel_ranges(2, sites > grain ? 1 : 2, [&](std::int64_t first, std::int64_t end) {
    for (int site = 0; first == 0 && site + 2 < sites; ++site)
      lefts[site + 1] = absorb(chain, set, lefts[site], site, true);
    for (int site = sites - 1; end == 2 && site > 1; --site)
      rights[site] = absorb(chain, set, rights[site + 1], site, false);
  });
  std::vector<Matrix<T>> densities(sites - 1);
  parallel_ranges(sites - 1, sites > grain ? grain / 4 : sites,
                  [&](std::int64_t first, std::int64_t end) {
                    for (auto site = static_cast<int>(first); site < end; ++site)
                      densities[site] = density(two_sites(chain, set, site), lefts[site],
                                                rights[site + 2], chain.shape.method);
                  });

  tebd::Reading reading{.entropy = entropy_of(chain.values(set, sites / 2), chain.shape.chi)};
  for (int site = 0; site + 1 < sites; ++site) {
    const Matrix<T>& rho = densities[site];
    const Eigen::Map<const RowMajorMatrix<T>> h(terms + chain.shape.term_offset(set, site), d * d,
                                                d * d);
    reading.energy += std::real(h.lazyProduct(rho).trace());
    reading.discarded_weight += chain.losses[chain.cut(set, site + 1)].discarded;
    spins[site] = spin_of(rho, d, false);
    spins[site + 1] = spin_of(rho, d, true);
  }
  for (int site = 0; site < sites; ++site)
    reading.staggered_sz += (site % 2 == 0 ? 1 : -1) * spins[site].z / sites;
  return reading;
}

// With environments L and R = W W^H, the weights are the eigenvalues of W^H L W.
template <class T>
double middle_entropy(const tebd::Chain<T>& chain, std::int64_t set) {
  const int sites = chain.shape.sites;
  Matrix<T> left = Matrix<T>::Ones(1, 1);
  Matrix<T> right = left;
  for (int site = 0; site < sites / 2; ++site) left = absorb(chain, set, left, site, true);
  for (int site = sites - 1; site >= sites / 2; --site)
    right = absorb(chain, set, right, site, false);
  const Spectrum<T> of_right = eigenpairs(right);
  const Matrix<T> root = of_right.vectors * of_right.values.cwiseMax(0).cwiseSqrt().asDiagonal();
  const Spectrum<T> of_cut = eigenpairs<T>(Matrix<T>(root.adjoint() * left) * root);
  const Vector<double> values = of_cut.values.cwiseMax(0).cwiseSqrt().normalized().reverse();
  return entropy_of(values.data(), static_cast<int>(values.size()));
}

using Complex = std::complex<double>;
template double middle_entropy(const tebd::Chain<double>&, std::int64_t);
template double middle_entropy(const tebd::Chain<Complex>&, std::int64_t);
template void update_layer(const tebd::Chain<double>&, const double*, int);
template void update_layer(const tebd::Chain<Complex>&, const Complex*, int);
template tebd::Reading measure_chain(const tebd::Chain<double>&, const double*, std::int64_t,
                                     tebd::Spin*);
template tebd::Reading measure_chain(const tebd::Chain<Complex>&, const Complex*, std::int64_t,
                                     tebd::Spin*);

}  // namespace reprise::reference
