// HOTRG on one core, for float and double. The eigenproblem is solved in FP64 for both.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "reference/trg/network.hpp"
#include "reference/trg/scan.hpp"

namespace reprise::reference {

template <class T>
class Hotrg {
 public:
  explicit Hotrg(const trg::Schedule& schedule) : schedule_(schedule) {}

  // Throws std::runtime_error if the network has no free energy. `last` may be left empty.
  trg::Outcome run(const trg::Network<T>& network, const trg::LastMove<T>& last = {},
                   const trg::Progress& progress = nullptr) const;

 private:
  trg::Schedule schedule_;
};

// The free energy and the other observables at each point of a scan, from trg::plan_scan.
template <class T = double>
std::vector<trg::Observables> hotrg_scan(const trg::Scan& scan);

// The network's tensors, written out.
template <class T>
std::vector<T> site_tensors(const trg::Shape& shape, const trg::Network<T>& network);

// ln Z / V = the sum of ln(norms[i]) / 4^i, with the closing torus as the last factor.
double log_partition(std::span<const double> norms, double torus);

// The contraction of one move, in parts:
// new[u, d, i, j] = sum U[a, b, i] upper[a, c, u, m] lower[b, e, m, d] U[c, e, j].
template <class T>
class Contraction {
 public:
  // Copies the three arrays, each in the order that its product wants.
  Contraction(const trg::Shape& shape, std::int64_t kept, const T* upper, const T* lower,
              const T* isometry);
  ~Contraction();

  // How many values of u make a part: enough for a matrix product at full speed.
  static std::int64_t part_height(const trg::Shape& shape);

  // Writes `result` for one i, and for one part's values of u from `first_u` on.
  void compute_part(std::int64_t i, std::int64_t first_u, T* result);

 private:
  struct Matrices;
  std::unique_ptr<Matrices> matrices_;
};

}  // namespace reprise::reference
