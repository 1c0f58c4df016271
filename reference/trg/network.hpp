// Higher-order tensor renormalization of a square lattice: its sizes, inputs and results.
// A tensor T[l, r, u, d] is stored in C order.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <stdexcept>
#include <vector>

namespace reprise::trg {

struct Shape {
  std::int64_t horizontal = 1;  // Of l and r.
  std::int64_t vertical = 1;    // Of u and d.

  std::int64_t count() const { return pairs() * vertical * vertical; }
  // A move merges two horizontal legs into one of this size, and then truncates it.
  std::int64_t pairs() const { return horizontal * horizontal; }
  // The side of the square product that dominates a move.
  std::int64_t side() const { return horizontal * vertical; }

  bool operator==(const Shape&) const = default;
};

// A move merges a site with the one below it and exchanges the axes. An iteration is two moves.
struct Schedule {
  Shape first;
  std::int64_t bond = 1;
  int iterations = 0;

  int moves() const { return 2 * iterations; }
  std::int64_t kept(const Shape& shape) const { return std::min(bond, shape.pairs()); }
  // Of the tensor that this many moves leave.
  Shape after(int count) const {
    Shape shape = first;
    for (int move = 0; move < count; ++move) shape = {shape.vertical, kept(shape)};
    return shape;
  }
  Shape last() const { return after(moves()); }
};

constexpr std::int64_t site_weight_count(std::int64_t leg) {
  return 4 * leg - 3;
}

// What a run starts from: the site's tensor, followed by its impurity tensors. Either `tensors`
// holds them, or they are sqrt(a_l a_r a_u a_d) F[l + u - r - d] with legs of one size n.
template <class T>
struct Network {
  // Throws std::invalid_argument if the arrays are too short for that shape.
  void require(const Shape& shape) const {
    const std::int64_t n = shape.horizontal;
    const bool is_whole =
        tensors.empty() ? shape.vertical == n && std::ssize(bond_weights) >= n &&
                              std::ssize(site_weights) >= (1 + impurities) * site_weight_count(n)
                        : std::ssize(tensors) >= (1 + impurities) * shape.count();
    if (!is_whole) throw std::invalid_argument("the network's arrays do not fit its first shape");
  }

  int impurities = 0;
  std::span<const T> tensors;
  std::span<const double> bond_weights;  // a: n values.
  std::span<const double> site_weights;  // F, for each tensor: from 2 - 2n to 2n - 2.
};

// Where a run leaves its last move, so that it can be checked. With no move, only `after` is used.
template <class T>
struct LastMove {
  // Throws std::invalid_argument if the arrays are too short for so many tensors.
  void require(const Schedule& schedule, int tensors) const {
    bool has_room = std::ssize(after) >= tensors * schedule.last().count();
    if (schedule.moves() > 0) {
      const Shape shape = schedule.after(schedule.moves() - 1);
      has_room = has_room && std::ssize(before) >= tensors * shape.count() &&
                 std::ssize(isometry) >= shape.pairs() * schedule.kept(shape);
    }
    if (!has_room) throw std::invalid_argument("the arrays for the last move are too short");
  }

  std::span<T> before;    // All tensors.
  std::span<T> isometry;  // U[a, b, i].
  std::span<T> after;     // All tensors, divided by the last norm.
};

struct Outcome {
  double log_z = 0;            // For one site.
  std::vector<double> orders;  // The mean of each impurity's observable.
  // X = (tr T)^2 / tr(T T), for a horizontal and a vertical ring. It counts the ordered states.
  std::array<double, 2> ratios{};
  std::vector<double> norms;      // max |T| at the start and after each iteration.
  std::vector<double> discarded;  // For each move, the share of Q's trace that it dropped.
  std::vector<double> spectrum;   // Of the last move: the eigenvalue of each column of U.
  // For each tensor, the closing torus with the first site's l and r left open. Its sum is Z.
  std::vector<double> torus;
};

// Is told the number of moves made, which need not be whole.
using Progress = std::function<void(double moves)>;

// On a large lattice, a cut between equal eigenvalues can give Z any sign. From here on, the pi / V
// that a minus sign adds to ln Z / V is under 1e-9, and |Z| is used.
inline constexpr int signless_iterations = 15;

inline constexpr const char* no_partition_function =
    "the network does not contract to a positive, finite number, so it has no free energy";

}  // namespace reprise::trg
