// The states that are evolved. Every array is in C order, and padded with zeros to the largest
// bond dimension chi. Its first axis is the parameter set: sets are independent, and run together.
#pragma once

#include <cstdint>

namespace reprise::tebd {

inline constexpr int max_local_dimension = 4;
inline constexpr int max_chain_chi = 2048;

// How a chain's bonds are decomposed. All three make the same cuts.
enum class Method : std::uint8_t {
  plain,  // By an SVD. On a GPU this is the same as `gram`.
  gram,   // By the eigenvectors of theta^H theta where that is accurate enough, and else by an SVD.
  blocks  // The same for each block of definite Sz.
};

// Singular values that come from their squares are rounding below this times the largest.
inline constexpr double gram_cutoff = 1e-7;

// What truncation has cost a bond so far. It is NaN once an SVD has failed there.
struct Loss {
  double discarded = 0;
  // The part of it lost at cuts between all but equal values, where two correct programs may keep
  // different vectors.
  double ambiguous = 0;
};
inline constexpr double ambiguous_relative_gap = 1e-6;

// One row of the history.
struct Reading {
  double energy = 0;
  double staggered_sz = 0;
  double entropy = 0;  // At the middle cut.
  double discarded_weight = 0;
};

struct Spin {
  double z = 0;
  double x = 0;
};

struct ChainShape {
  std::int64_t sets = 1;
  int sites = 2;
  int d = 2;
  int chi = 1;
  double cutoff = 1e-12;  // Schmidt values below this times the largest are dropped.
  bool has_term_by_bond = false;
  Method method = Method::plain;

  constexpr std::int64_t tensor_size() const { return std::int64_t{chi} * d * chi; }
  constexpr int term_size() const { return d * d * d * d; }
  constexpr int bonds_in_layer(int parity) const { return (sites - parity) / 2; }

  // Bond terms and gates are d^2 x d^2 matrices. A set has one for each bond, or else three: for
  // the first bond, the inner ones and the last.
  constexpr std::int64_t term_offset(std::int64_t set, int bond) const {
    if (has_term_by_bond) return (set * (sites - 1) + bond) * term_size();
    return (3 * set + (bond == 0 ? 0 : bond == sites - 2 ? 2 : 1)) * term_size();
  }
};

// A matrix product state. B_i is Vidal's Gamma times the Schmidt values on its right. Cut i lies
// to the left of site i.
template <class T>
struct Chain {
  ChainShape shape;
  T* tensors = nullptr;          // (sets, sites, chi, d, chi)
  double* schmidt = nullptr;     // (sets, sites + 1, chi)
  std::int32_t* dims = nullptr;  // (sets, sites + 1)
  Loss* losses = nullptr;        // (sets, sites + 1)

  constexpr std::int64_t cut(std::int64_t set, int i) const { return set * (shape.sites + 1) + i; }
  constexpr T* tensor(std::int64_t set, int site) const {
    return tensors + (set * shape.sites + site) * shape.tensor_size();
  }
  constexpr double* values(std::int64_t set, int i) const {
    return schmidt + cut(set, i) * shape.chi;
  }
  constexpr int dim(std::int64_t set, int i) const { return dims[cut(set, i)]; }
  // Whether the cut lies well above that rounding: for `cutoff`, or as the bond is full.
  constexpr bool suits_gram(std::int64_t set, int i) const {
    constexpr double least = 1e-6;
    return shape.cutoff >= least || values(set, i)[shape.chi - 1] >= least * values(set, i)[0];
  }
};

enum Leg { left, right, up, down };

// A boundary MPS drops singular values below this times the largest.
inline constexpr double boundary_cutoff = 1e-13;

struct SquareShape {
  std::int64_t sets = 1;
  int lx = 2;
  int ly = 2;
  int d = 2;
  int chi = 1;
  double cutoff = 1e-10;

  constexpr int sites() const { return lx * ly; }
  constexpr std::int64_t tensor_size() const { return std::int64_t{d} * chi * chi * chi * chi; }
  constexpr int bonds_in_layer(int layer) const {
    return layer < 2 ? (lx - layer) / 2 * ly : (ly - layer % 2) / 2 * lx;
  }
};

// A PEPS on an open square lattice, with site = y lx + x. The state is the network with each
// bond's weights inserted once. Legs on the boundary have the weights (1, 0, ...).
struct Square {
  SquareShape shape;
  double* tensors = nullptr;  // (sets, sites, d, left, right, up, down)
  double* weights = nullptr;  // (sets, sites, 2, chi): of the bonds to the right and down
  Loss* losses = nullptr;     // (sets, sites, 2)

  constexpr double* tensor(std::int64_t set, int site) const {
    return tensors + (set * shape.sites() + site) * shape.tensor_size();
  }
  // Of the bond on a leg. Past the left or top edge, that of the last site stands in.
  constexpr std::int64_t bond(std::int64_t set, int site, int leg) const {
    const bool outside = (leg == left && site % shape.lx == 0) || (leg == up && site < shape.lx);
    const int owner = outside ? shape.sites() - 1
                              : site - (leg == left ? 1
                                        : leg == up ? shape.lx
                                                    : 0);
    return (set * shape.sites() + owner) * 2 + leg / 2;
  }
  constexpr double* weights_on(std::int64_t set, int site, int leg) const {
    return weights + bond(set, site, leg) * shape.chi;
  }
};

}  // namespace reprise::tebd
