#include "reference/heat/finite_volume.hpp"

#include <Eigen/Core>
#include <lapacke.h>

#include <stdexcept>

namespace reprise::heat {
namespace {

using std::int64_t;
using Vector = Eigen::VectorXd;

// Of the conductivity. The walk's own error is a hundred times as large, or more.
constexpr double accuracy = 1e-6;

// The conductances between voxels, and from each voxel to the outside.
class Network {
 public:
  Network(const Conduction& conduction, std::span<const std::uint8_t> labels)
      : outwards(Vector::Zero(conduction.box.voxels())), box_(conduction.box) {
    const auto count = static_cast<int>(conduction.materials.size());
    std::vector<double> table(count * count);
    for (int i = 0; i < count * count; ++i) table[i] = conduction.bond(i / count, i % count);
    for (int axis = 0; axis < box_.dimensions; ++axis) {
      bonds[axis].setZero(box_.voxels());
      for_each_run(axis, [&](int64_t first, int64_t next, int64_t length) {
        for (int64_t i = 0; i < length; ++i)
          bonds[axis][first + i] = table[labels[first + i] * count + labels[next + i]];
      });
    }
  }

  // Calls action(first, next, length): voxel first + i has the upper neighbour next + i.
  template <class Action>
  void for_each_run(int axis, const Action& action) const {
    const int64_t stride = box_.stride(axis);
    const int64_t slab = stride * box_.sides[axis];
    for (int64_t first = 0; first < box_.voxels(); first += slab) {
      action(first, first + stride, slab - stride);
      if (box_.edges[axis] == Edge::periodic) action(first + slab - stride, first, stride);
    }
  }

  template <class Action>
  void for_each_on_face(int direction, const Action& action) const {
    const int64_t stride = box_.stride(direction / 2);
    const int64_t slab = stride * box_.sides[direction / 2];
    for (int64_t first = direction % 2 * (slab - stride); first < box_.voxels(); first += slab) {
      for (int64_t voxel = first; voxel < first + stride; ++voxel) action(voxel);
    }
  }

  // The heat that leaves each voxel, with the outside at zero.
  void outflow(const Vector& field, Vector& flow) const {
    flow = outwards.cwiseProduct(field);
    for (int axis = 0; axis < box_.dimensions; ++axis) {
      for_each_run(axis, [&](int64_t first, int64_t next, int64_t length) {
        const auto upwards =
            bonds[axis]
                .segment(first, length)
                .cwiseProduct(field.segment(first, length) - field.segment(next, length));
        flow.segment(first, length) += upwards;
        flow.segment(next, length) -= upwards;
      });
    }
  }

  std::array<Vector, 3> bonds;  // To the upper neighbour.
  Vector outwards;

 private:
  Box box_;
};

// The sum of weight * function(eigenvalue) over the modes of a tridiagonal matrix, where a weight
// is the square of the mode's first element.
template <class Function>
double quadrature(std::vector<double> diagonal, std::vector<double> beside,
                  const Function& function) {
  const auto size = static_cast<lapack_int>(diagonal.size());
  std::vector<double> values(size);
  Eigen::MatrixXd vectors(size, size);
  std::vector<lapack_int> support(2 * size);
  lapack_int found = 0;
  if (LAPACKE_dstevr(LAPACK_COL_MAJOR, 'V', 'A', size, diagonal.data(), beside.data(), 0, 0, 0, 0,
                     0, &found, values.data(), vectors.data(), size, support.data()) != 0) {
    throw std::runtime_error("the finite-volume spectrum did not converge");
  }
  double sum = 0;
  for (lapack_int mode = 0; mode < size; ++mode)
    sum += vectors(0, mode) * vectors(0, mode) * function(values[mode]);
  return sum;
}

}  // namespace

void conduct(const Conduction& conduction, std::span<const std::uint8_t> labels, double rate,
             int64_t steps, std::vector<double>& temperatures) {
  const Box& box = conduction.box;
  Network network(conduction, labels);
  Vector inflow = Vector::Zero(box.voxels());
  for (int direction = 0; direction < 2 * box.dimensions; ++direction) {
    const Face& face = conduction.faces[direction];
    network.for_each_on_face(direction, [&](int64_t voxel) {
      const double bond = conduction.wall_bond(labels[voxel], direction);
      network.outwards[voxel] += bond;
      inflow[voxel] += bond * face.temperature + face.flux * conduction.voxel;
    });
  }
  Vector response(box.voxels());
  for (int64_t voxel = 0; voxel < box.voxels(); ++voxel) {
    const double capacity = conduction.materials[labels[voxel]].capacity;
    response[voxel] = capacity > 0 ? 1 / (2 * box.dimensions * rate * capacity) : 0;
  }

  Eigen::Map<Vector> result(temperatures.data(), box.voxels());
  Vector field = result;
  Vector flow;
  for (int64_t step = 0; step < steps; ++step) {
    network.outflow(field, flow);
    field += response.cwiseProduct(inflow - flow);
  }
  result = field;
}

// With L the outflow, and b the heat that a unit gradient leaves in each voxel,
// k = (sum of bonds - b' L^-1 b) / voxels. Once plain conjugate gradients have come down to that,
// their Lanczos matrix gives b' f(L) b for the modes that a window of the walk leaves unrelaxed.
std::optional<double> excess_of_walk(const Conduction& conduction,
                                     std::span<const std::uint8_t> labels, int axis, double k,
                                     int64_t window, int64_t max_iterations) {
  const Box& box = conduction.box;
  Network network(conduction, labels);
  double bonds = network.bonds[axis].sum();
  Vector residual = network.bonds[axis];
  network.for_each_run(axis, [&](int64_t first, int64_t next, int64_t length) {
    residual.segment(next, length) -= network.bonds[axis].segment(first, length);
  });
  // The solution is odd about a mirror across the gradient, so it is zero there.
  for (int upper = 0; upper < 2 && box.edges[axis] == Edge::mirror; ++upper) {
    network.for_each_on_face(2 * axis + upper, [&](int64_t voxel) {
      const double own = conduction.materials[labels[voxel]].conductivity;
      network.outwards[voxel] += 2 * own;
      residual[voxel] += upper == 1 ? own : -own;
      bonds += own / 2;
    });
  }

  const double source = residual.squaredNorm();
  Vector direction = residual;
  Vector flow;
  const auto voxels = static_cast<double>(box.voxels());
  const double settled = k * voxels + accuracy * (k * voxels + accuracy * bonds);
  double estimate = bonds;
  std::vector<double> diagonal;
  std::vector<double> beside;
  double from_last = 0;
  for (double square = source; square > 1e-20 * source && estimate > settled;) {
    if (std::ssize(diagonal) == max_iterations) return std::nullopt;
    network.outflow(direction, flow);
    const double length = square / direction.dot(flow);
    estimate -= length * square;
    residual -= length * flow;
    const double shrinkage = residual.squaredNorm() / square;
    square *= shrinkage;
    direction = residual + shrinkage * direction;
    diagonal.push_back(1 / length + from_last);
    beside.push_back(std::sqrt(shrinkage) / length);
    from_last = shrinkage / length;
  }

  const double per_step = 1 / (2 * box.dimensions * conduction.least_rate());
  const auto unrelaxed = [&](double eigenvalue) {
    const auto steps = static_cast<double>(window);
    const double left = std::pow(1 - eigenvalue * per_step, steps);
    return left * (1 - left) / (steps * eigenvalue * per_step) / eigenvalue;
  };
  return diagonal.empty() ? 0 : source * quadrature(diagonal, beside, unrelaxed) / voxels;
}

}  // namespace reprise::heat
