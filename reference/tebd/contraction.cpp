// Expectation values of a PEPS. The simple update's own weights give only a mean-field estimate.
#include <array>
#include <cmath>

#include "reference/support/lapack.hpp"
#include "reference/support/threads.hpp"
#include "reference/tebd/peps.hpp"
#include "reference/tebd/tensor.hpp"
#include "reference/tebd/truncate.hpp"

namespace reprise::reference {
namespace {

using Row = std::vector<Tensor>;
using Lattice = std::vector<Row>;

// Each tensor has axes "slrud", and the root of each of its bonds' weights.
Lattice absorb_weights(const tebd::Square& square, std::int64_t set) {
  Lattice lattice(square.shape.ly);
  for (int site = 0; site < square.shape.sites(); ++site) {
    Tensor tensor = site_tensor(square, set, site);
    for (int leg = 0; leg < 4; ++leg) {
      const double* weights = square.weights_on(set, site, leg);
      tensor.scale(leg_names[leg], [&](Eigen::Index k) { return std::sqrt(weights[k]); });
    }
    tensor.values.normalize();
    lattice[site / square.shape.lx].push_back(tensor);
  }
  return lattice;
}

Lattice transposed(const Lattice& lattice) {
  Lattice result(lattice[0].size());
  for (const Row& row : lattice) {
    for (std::size_t x = 0; x < row.size(); ++x)
      result[x].push_back(row[x].renamed("sudlr").permuted("slrud"));
  }
  return result;
}

Lattice upside_down(Lattice lattice) {
  std::ranges::reverse(lattice);
  for (Row& row : lattice) {
    for (Tensor& tensor : row) tensor = tensor.renamed("slrdu").permuted("slrud");
  }
  return lattice;
}

// Gathers the energy and the spins from each bond's density matrix.
class Tally {
 public:
  Tally(const double* term, const tebd::SquareShape& shape)
      : term_(two_site_operator(term, shape.d)), shape_(shape), sz_(shape.sites()) {}

  // `rho` has axes s and t for the ket, S and T for the bra, and any norm.
  void add(const Tensor& rho, int first, int second) {
    const Matrix<double> m = rho.matrix("st", "ST");
    energy_ += (rho * term_).values[0] / m.trace();
    const int d = shape_.d;
    const Matrix<double> chances = (m.diagonal() / m.trace()).reshaped(d, d);
    const Vector<double> sz = Vector<double>::LinSpaced(d, (d - 1) / 2.0, (1 - d) / 2.0);
    sz_[first] = chances.rowwise().sum().dot(sz);
    sz_[second] = chances.colwise().sum().dot(sz);
  }

  tebd::Reading reading() const {
    tebd::Reading reading{.energy = energy_};
    for (int site = 0; site < shape_.sites(); ++site) {
      const bool even = (site % shape_.lx + site / shape_.lx) % 2 == 0;
      reading.staggered_sz += (even ? 1 : -1) * sz_[site] / shape_.sites();
    }
    return reading;
  }

 private:
  Tensor term_;
  tebd::SquareShape shape_;
  std::vector<double> sz_;
  double energy_ = 0;
};

// Rows 0 to count - 1. Axes: p for all their states, then 'A' + x for each leg that points down.
Tensor contract_rows(const Lattice& lattice, std::size_t count) {
  std::string downs;
  for (std::size_t x = 0; x < lattice[0].size(); ++x) downs += static_cast<char>('A' + x);
  Tensor block = Tensor::one("pl" + downs);
  for (std::size_t y = 0; y < count; ++y) {
    for (std::size_t x = 0; x < downs.size(); ++x) {
      std::string order = "psr" + downs;
      order[3 + x] = 'd';
      block = (block * lattice[y][x].renamed({'s', 'l', 'r', downs[x], 'd'})).permuted(order);
      block.dims[1] *= block.dims[0];  // s joins p, as its slowest digit.
      block.dims.erase(block.dims.begin());
      block.axes = "pl" + downs;
    }
  }
  return block;
}

// The two halves are contracted apart, which keeps the largest tensor near the root of the size.
void tally_exactly(const Lattice& lattice, bool is_transposed, const tebd::SquareShape& shape,
                   Tally& tally) {
  const auto width = static_cast<int>(lattice[0].size());
  const auto height = static_cast<int>(lattice.size());
  const int upper = height / 2;
  Tensor lower = contract_rows(upside_down(lattice), height - upper);
  lower.axes[0] = 'q';
  Tensor psi = (contract_rows(lattice, upper) * lower).permuted("pq");
  psi.dims.assign(shape.sites(), shape.d);
  psi.axes.clear();
  for (int i = 0; i < shape.sites(); ++i) psi.axes += static_cast<char>('0' + i);

  const auto axis_of = [&](int site) {
    const int x = is_transposed ? site / shape.lx : site % shape.lx;
    const int y = is_transposed ? site % shape.lx : site / shape.lx;
    return (y < upper ? y : upper + height - 1 - y) * width + x;
  };
  const auto add = [&](int first, int second) {
    const auto opened = [&](char one, char other) {
      std::string names = psi.axes;
      names[axis_of(first)] = one;
      names[axis_of(second)] = other;
      return psi.renamed(names);
    };
    tally.add(opened('s', 't') * opened('S', 'T'), first, second);
  };
  for (int site = 0; site < shape.sites(); ++site) {
    if ((site + 1) % shape.lx != 0) add(site, site + 1);
    if (site + shape.lx < shape.sites()) add(site, site + shape.lx);
  }
}

// `block` as an isometry with axes `rows` + 'k', and the rest with axes `columns` + 'k'.
std::pair<Tensor, Tensor> split(const Tensor& block, const std::string& rows,
                                const std::string& columns, int most) {
  const auto [u, s, v] = lapack::svd(block.matrix(rows, columns));
  tebd::Loss ignored;
  const Eigen::Index kept = truncate(s, most, tebd::boundary_cutoff, ignored);
  return {block.like(rows, 'k', u.leftCols(kept)),
          block.like(columns, 'k', v.leftCols(kept) * (s.head(kept) / s[0]).asDiagonal())};
}

// A boundary's tensors have axes a and b along it, and u and U into the ket and the bra. It takes
// in a row from left to right at twice the bond dimension, and is cut to `chi` on the way back,
// when it is in canonical form.
Row absorb_row(const Row& boundary, const Row& row, int chi) {
  Row next;
  Tensor carried = Tensor::one("alLc");
  for (std::size_t x = 0; x < row.size(); ++x) {
    const Tensor block = carried * boundary[x] * row[x] * row[x].renamed("sLRUD");
    const auto [isometry, rest] = split(block, "cdD", "brR", 2 * chi);
    next.push_back(isometry.renamed("auUb"));
    carried = rest.renamed("alLc");
  }
  for (std::size_t x = next.size() - 1; x > 0; --x) {
    const auto [isometry, rest] = split(next[x], "uUb", "a", chi);
    next[x] = isometry.renamed("uUba");
    next[x - 1] = (next[x - 1] * rest.renamed("bk")).renamed("auUb");
  }
  return next;
}

// Element y stands for the rows above row y.
std::vector<Row> boundaries_from_above(const Lattice& lattice, int chi) {
  std::vector<Row> boundaries{Row(lattice[0].size(), Tensor::one("auUb"))};
  for (std::size_t y = 0; y + 1 < lattice.size(); ++y)
    boundaries.push_back(absorb_row(boundaries.back(), lattice[y], chi));
  return boundaries;
}

// Of the bond from each x to x + 1 of a row that lies between two boundaries.
std::vector<Tensor> densities_in(const Row& above, const Row& row, const Row& below) {
  // An edge on the left has axes "alLe", and one on the right "brRf".
  const auto through = [&](const Tensor& edge, std::size_t x, char ket, char bra) {
    const Tensor bottom = below[x].permuted("auUb").renamed("edDf");
    return edge * above[x] * row[x].renamed({ket, 'l', 'r', 'u', 'd'}) *
           row[x].renamed({bra, 'L', 'R', 'U', 'D'}) * bottom;
  };
  std::vector<Tensor> rights(row.size(), Tensor::one("brRf"));
  for (std::size_t x = row.size() - 1; x > 1; --x) {
    rights[x - 1] = through(rights[x], x, 's', 's').permuted("alLe").renamed("brRf");
    rights[x - 1].values.normalize();
  }
  Tensor left = Tensor::one("alLe");
  std::vector<Tensor> densities;
  for (std::size_t x = 0; x + 1 < row.size(); ++x) {
    densities.push_back(through(left, x, 's', 'S').permuted("brRfsS").renamed("alLesS") *
                        through(rights[x + 1], x + 1, 't', 'T'));
    left = through(left, x, 's', 's').permuted("brRf").renamed("alLe");
    left.values.normalize();
  }
  return densities;
}

// The bonds within rows, and then those within columns, which are the rows of the transpose.
void tally_by_boundaries(const Lattice& lattice, int chi, Tally& tally) {
  const std::array sides{lattice, transposed(lattice)};
  std::array<std::vector<Row>, 4> boundaries;  // From above and below, for each of the two.
  parallel_for(4, [&](std::int64_t i) {
    boundaries[i] =
        boundaries_from_above(i % 2 == 0 ? sides[i / 2] : upside_down(sides[i / 2]), chi);
  });
  const auto width = static_cast<int>(lattice[0].size());
  for (std::size_t side = 0; side < 2; ++side) {
    const Lattice& rows = sides[side];
    std::vector<std::vector<Tensor>> densities(rows.size());
    parallel_for(std::ssize(rows), [&](std::int64_t y) {
      densities[y] = densities_in(boundaries[2 * side][y], rows[y],
                                  boundaries[2 * side + 1][rows.size() - 1 - y]);
    });
    const auto site_at = [&](int x, int y) { return side == 0 ? y * width + x : x * width + y; };
    for (int y = 0; y < std::ssize(rows); ++y) {
      for (int x = 0; const Tensor& rho : densities[y]) {
        tally.add(rho, site_at(x, y), site_at(x + 1, y));
        ++x;
      }
    }
  }
}

}  // namespace

bool contracts_exactly(const tebd::SquareShape& shape) {
  const auto [narrow, tall] = std::minmax(shape.lx, shape.ly);
  const double half =
      std::pow(shape.d, narrow * ((tall + 1) / 2)) * std::pow(shape.chi, narrow + 1);
  return std::pow(shape.d, shape.sites()) <= 0x1p20 && half <= 0x1p25;
}

tebd::Reading measure_square(const tebd::Square& square, const double* terms, std::int64_t set,
                             int boundary_chi) {
  const tebd::SquareShape& shape = square.shape;
  const Lattice lattice = absorb_weights(square, set);
  Tally tally(terms + 3 * set * shape.d * shape.d * shape.d * shape.d, shape);
  if (boundary_chi == 0) {
    const bool wide = shape.lx > shape.ly;
    tally_exactly(wide ? transposed(lattice) : lattice, wide, shape, tally);
  } else {
    tally_by_boundaries(lattice, boundary_chi, tally);
  }
  tebd::Reading reading = tally.reading();
  const int middle = shape.ly / 2 * shape.lx + shape.lx / 2;
  reading.entropy = entropy_of(square.weights_on(set, middle, tebd::left), shape.chi);
  for (int bond = 0; bond < 2 * shape.sites(); ++bond) {
    reading.discarded_weight += square.losses[2 * set * shape.sites() + bond].discarded;
  }
  return reading;
}

}  // namespace reprise::reference
