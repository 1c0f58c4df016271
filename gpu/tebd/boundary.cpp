// A PEPS is contracted by boundary MPS, with the cuts that the reference makes. A site has the axes
// s, l, r, u and d, in capitals for the bra. A boundary's tensors have a and b along it.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include "gpu/support/download.hpp"
#include "gpu/support/resources.hpp"
#include "gpu/tebd/network.hpp"
#include "gpu/tebd/solver.hpp"
#include "gpu/tebd/tebd.hpp"

namespace reprise::gpu {
namespace tebd_kernels {
namespace {

using Row = std::vector<Tensor>;
using Lattice = std::vector<Row>;

// Of the largest singular value: what one Gram matrix resolves well.
constexpr double resolved_share = 1e-5;

// Without its padding, with the root of each of its bonds' weights, and of norm 1.
Tensor weighted_site(const tebd::Square& on_host, int site, cudaStream_t stream) {
  const int chi = on_host.shape.chi;
  std::vector<Axis> axes{{'s', on_host.shape.d}};
  for (const int leg : {tebd::left, tebd::right, tebd::up, tebd::down}) {
    const double* weights = on_host.weights_on(0, site, leg);
    axes.push_back({"lrud"[leg], chi - std::count(weights, weights + chi, 0.0)});
  }
  std::vector<double> values;
  for (std::int64_t n = 0; n < on_host.shape.tensor_size(); ++n) {
    double root = 1;
    std::int64_t digits = n;
    for (int leg = tebd::down; leg >= tebd::left; --leg, digits /= chi)
      root *= std::sqrt(on_host.weights_on(0, site, leg)[digits % chi]);
    if (root != 0) values.push_back(root * on_host.tensor(0, site)[n]);
  }
  const double norm =
      std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0));
  for (double& value : values) value /= norm;
  return {axes, stream, values};
}

Tensor bra_of(const Tensor& site) {
  return site.renamed("lrud", "LRUD");
}

class Contractor {
 public:
  Contractor(int chi, cudaStream_t stream) : chi_(chi), stream_(stream), solver_(stream) {}

  // Calls add(x, y, rho) for the bond from each site to its right, with rho as (s, S, t, T).
  void for_each_density(const Lattice& lattice, const auto& add) const {
    const Row outside(lattice[0].size(), one("auUb"));
    std::vector<Row> below(lattice.size(), outside);
    for (std::size_t y = lattice.size() - 1; y > 0; --y)
      below[y - 1] = absorb(below[y], lattice[y], "du");
    Row above = outside;
    for (int y = 0; y < std::ssize(lattice); ++y) {
      for (int x = 0; const std::vector<double>& rho : densities_in(above, lattice[y], below[y]))
        add(x++, y, rho);
      if (y + 1 < std::ssize(lattice)) above = absorb(above, lattice[y], "ud");
    }
  }

 private:
  Tensor one(std::string_view names) const {
    std::vector<Axis> axes;
    for (const char name : names) axes.push_back({name, 1});
    return {axes, stream_, std::vector{1.0}};
  }

  std::vector<double> elements_of(const Tensor& whole) const {
    return download(whole.data(), whole.size(whole.names()), stream_);
  }

  // With the axes j and k.
  Tensor diagonal(std::span<const double> values, const auto& entry) const {
    const std::int64_t n = std::ssize(values);
    std::vector<double> matrix(n * n);
    for (std::int64_t i = 0; i < n; ++i) matrix[i * n + i] = entry(values[i]);
    return {{{'j', n}, {'k', n}}, stream_, matrix};
  }

  // The singular values of M, whose columns are these axes, and its right vectors along j.
  std::pair<std::vector<double>, Tensor> by_gram(const Tensor& m,
                                                 const std::string& columns) const {
    const std::int64_t n = m.size(columns);
    const std::string others = std::string("012").substr(0, columns.size());
    std::vector<Axis> axes = m.renamed(columns, others).axes(others);
    std::ranges::copy(m.axes(columns), std::back_inserter(axes));
    const Tensor gram(axes, stream_);
    gram.assign_product(m.renamed(columns, others), m, -1);  // So that the largest come first.

    const Tensor eigenvalues({{'j', n}}, stream_);
    solver_.eigenpairs({1, n, false, gram.data(), eigenvalues.data(), fault_.data()});
    if (download(fault_.data(), 1, stream_)[0] != 0)
      throw std::runtime_error("cuSOLVER did not converge on a boundary of the square");
    std::vector<double> values = elements_of(eigenvalues);
    for (double& value : values) value = std::sqrt(std::max(-value, 0.0));
    return {values, gram.merged(others, 'j')};
  }

  // M = U (S V^T), cut to at most so many values, as U and the rest with a new axis k. A Gram
  // matrix resolves only the leading values, so those are taken out of M, and the next found from
  // what is left. That overwrites M.
  std::pair<Tensor, Tensor> split(const Tensor& m, const std::string& rows,
                                  const std::string& columns, std::int64_t most) const {
    most = std::min({most, m.size(rows), m.size(columns)});
    const auto along_k = [&](const std::string& names) {
      std::vector<Axis> axes = m.axes(names);
      axes.push_back({'k', most});
      return Tensor(axes, stream_);
    };
    const Tensor isometry = along_k(rows);
    const Tensor rest = along_k(columns);
    std::int64_t found = 0;
    for (double largest = 0; found < most;) {
      const auto [values, vectors] = by_gram(m, columns);
      largest = std::max(largest, values[0]);
      const double least = std::max(resolved_share * values[0], tebd::boundary_cutoff * largest);
      const std::int64_t count = std::count_if(values.begin(), values.begin() + (most - found),
                                               [&](double value) { return value > least; });
      if (count == 0) break;
      const std::span<const double> kept(values.data(), count);
      const Tensor v = vectors.part('j', 0, count);
      const Tensor us = m * v;
      isometry.part('k', found, count).assign_product(us, diagonal(kept, [](double s) {
                                                        return 1 / s;
                                                      }));
      rest.part('k', found, count).assign_product(v, diagonal(kept, [&](double s) {
                                                    return s / largest;
                                                  }));
      found += count;
      if (found < most) m.assign_product(us, v, -1, 1);
    }
    if (found == 0) throw std::runtime_error("a boundary of the square is zero");
    return {isometry.part('k', 0, found), rest.part('k', 0, found)};
  }

  // From left to right at twice the bond dimension, and cut to chi on the way back. `legs` are the
  // one that meets the boundary and the one that becomes the next boundary's.
  Row absorb(const Row& boundary, const Row& row, std::string_view legs) const {
    Row next;
    Tensor carried = one("alLc");
    for (std::size_t x = 0; x < row.size(); ++x) {
      const Tensor ket = row[x].renamed(legs, "ud");
      const auto [isometry, rest] =
          split(carried * boundary[x] * ket * bra_of(ket), "cdD", "brR", 2 * chi_);
      next.push_back(isometry.renamed("cdDk", "auUb"));
      carried = rest.renamed("brRk", "alLc");
    }
    for (std::size_t x = next.size() - 1; x > 0; --x) {
      const auto [isometry, rest] = split(next[x], "uUb", "a", chi_);
      next[x] = isometry.renamed("k", "a");
      next[x - 1] = (next[x - 1] * rest.renamed("a", "b")).renamed("k", "b");
    }
    return next;
  }

  // An edge on the left has the axes a, l, L and e, and one on the right b, r, R and f.
  std::vector<std::vector<double>> densities_in(const Row& above, const Row& row,
                                                const Row& below) const {
    const auto through = [&](const Tensor& edge, std::size_t x, const char* ket, const char* bra) {
      // By the old edge's norm, or a long row's would drift out of range.
      const double scale = 1 / std::sqrt(elements_of(edge * edge)[0]);
      return product(edge, above[x], scale) * row[x].renamed("s", ket) *
             bra_of(row[x]).renamed("s", bra) * below[x].renamed("auUb", "edDf");
    };
    Row rights(row.size(), one("brRf"));
    for (std::size_t x = row.size() - 1; x > 1; --x)
      rights[x - 1] = through(rights[x], x, "s", "s").renamed("alLe", "brRf");
    std::vector<std::vector<double>> densities;
    Tensor left = one("alLe");
    for (std::size_t x = 0; x + 1 < row.size(); ++x) {
      const Tensor first = through(left, x, "s", "S").renamed("brRf", "alLe");
      densities.push_back(elements_of(first * through(rights[x + 1], x + 1, "t", "T")));
      left = through(left, x, "s", "s").renamed("brRf", "alLe");
    }
    return densities;
  }

  std::int64_t chi_;
  cudaStream_t stream_;
  Solver solver_;
  DeviceBuffer<int> fault_{1};
};

// Of a square of one set.
tebd::Reading contract(const tebd::Square& on_host, std::span<const double> term,
                       const Contractor& contractor, cudaStream_t stream) {
  const tebd::SquareShape& shape = on_host.shape;
  const int d = shape.d;
  Lattice rows(shape.ly);
  Lattice columns(shape.lx);
  for (int site = 0; site < shape.sites(); ++site) {
    const Tensor tensor = weighted_site(on_host, site, stream);
    rows[site / shape.lx].push_back(tensor);
    columns[site % shape.lx].push_back(tensor.renamed("lrud", "udlr"));
  }

  tebd::Reading reading;
  std::vector<double> sz(shape.sites());
  const auto add = [&](int first, int second, const std::vector<double>& rho) {
    const auto at = [&](int ket, int bra) {
      return rho[((ket / d * d + bra / d) * d + ket % d) * d + bra % d];
    };
    double trace = 0;
    for (int st = 0; st < d * d; ++st) trace += at(st, st);
    sz[first] = sz[second] = (d - 1) / 2.0;
    for (int ket = 0; ket < d * d; ++ket) {
      const auto [s, t] = std::div(ket, d);
      sz[first] -= s * at(ket, ket) / trace;
      sz[second] -= t * at(ket, ket) / trace;
      for (int bra = 0; bra < d * d; ++bra)
        reading.energy += term[bra * d * d + ket] * at(ket, bra) / trace;
    }
  };
  contractor.for_each_density(rows, [&](int x, int y, const std::vector<double>& rho) {
    add(y * shape.lx + x, y * shape.lx + x + 1, rho);
  });
  contractor.for_each_density(columns, [&](int y, int x, const std::vector<double>& rho) {
    add(y * shape.lx + x, (y + 1) * shape.lx + x, rho);
  });

  for (int site = 0; site < shape.sites(); ++site)
    reading.staggered_sz +=
        ((site % shape.lx + site / shape.lx) % 2 == 0 ? 1 : -1) * sz[site] / shape.sites();
  const int middle = shape.ly / 2 * shape.lx + shape.lx / 2;
  for (const double weight : std::span(on_host.weights_on(0, middle, tebd::left), shape.chi))
    reading.entropy -= weight > 0 ? weight * weight * std::log(weight * weight) : 0;
  for (const tebd::Loss& loss : std::span(on_host.losses, 2 * shape.sites()))
    reading.discarded_weight += loss.discarded;
  return reading;
}

}  // namespace
}  // namespace tebd_kernels

void measure_square(const tebd::Square& square, const double* terms, int boundary_chi,
                    tebd::Reading* readings, cudaStream_t stream) {
  using namespace tebd_kernels;
  if (boundary_chi < 1) throw std::invalid_argument("boundary_chi must be at least 1");
  const tebd::SquareShape& shape = square.shape;
  const std::int64_t bonds = 2 * std::int64_t{shape.sites()};
  const int term_size = shape.d * shape.d * shape.d * shape.d;
  const Contractor contractor(boundary_chi, stream);
  std::vector<tebd::Reading> found(shape.sets, {NAN, NAN, NAN, NAN});
  for (std::int64_t set = 0; set < shape.sets; ++set) {
    auto tensors = download(square.tensor(set, 0), shape.sites() * shape.tensor_size(), stream);
    auto weights = download(square.weights + set * bonds * shape.chi, bonds * shape.chi, stream);
    auto losses = download(square.losses + set * bonds, bonds, stream);
    const auto is_finite = [](double value) { return std::isfinite(value); };
    if (!std::ranges::all_of(tensors, is_finite) || !std::ranges::all_of(weights, is_finite))
      continue;
    found[set] =
        contract({shape, tensors.data(), weights.data(), losses.data()},
                 download(terms + 3 * set * term_size, term_size, stream), contractor, stream);
  }
  check(cudaMemcpyAsync(readings, found.data(), std::span(found).size_bytes(),
                        cudaMemcpyHostToDevice, stream));
  check(cudaStreamSynchronize(stream));
}

}  // namespace reprise::gpu
