// Real tensors whose axes are named by letters, for contractions that read like their diagrams.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "reference/support/dense.hpp"
#include "reference/tebd/state.hpp"

namespace reprise::reference {

struct Tensor {
  std::string axes;
  std::vector<Eigen::Index> dims;
  Vector<double> values;  // The first axis runs fastest.

  static Tensor one(const std::string& axes) {
    return {axes, std::vector<Eigen::Index>(axes.size(), 1), Vector<double>::Ones(1)};
  }

  Eigen::Index dim(char axis) const { return dims[axes.find(axis)]; }
  Eigen::Index size(std::string_view some) const {
    Eigen::Index product = 1;
    for (const char axis : some) product *= dim(axis);
    return product;
  }

  Tensor renamed(const std::string& names) const { return {names, dims, values}; }

  // Calls body(position, offset) for each element, where offset counts `strides` along the axes.
  template <class Body>
  void walk(const std::vector<Eigen::Index>& strides, const Body& body) const {
    std::vector<Eigen::Index> index(dims.size());
    for (Eigen::Index position = 0, offset = 0; position < values.size(); ++position) {
      body(position, offset);
      for (std::size_t axis = 0; axis < dims.size(); ++axis) {
        offset += strides[axis];
        if (++index[axis] < dims[axis]) break;
        offset -= strides[axis] * index[axis];
        index[axis] = 0;
      }
    }
  }

  Tensor permuted(const std::string& order) const {
    if (order == axes) return *this;
    Tensor result{order, {}, Vector<double>(values.size())};
    std::vector<Eigen::Index> strides;
    for (const char axis : order) {
      result.dims.push_back(dim(axis));
      strides.push_back(size(std::string_view(axes).substr(0, axes.find(axis))));
    }
    result.walk(strides,
                [&](Eigen::Index to, Eigen::Index from) { result.values[to] = values[from]; });
    return result;
  }

  Matrix<double> matrix(const std::string& rows, const std::string& columns) const {
    return permuted(rows + columns).values.reshaped(size(rows), size(columns));
  }

  // A matrix whose rows are these of this tensor's axes, and whose columns are a new one.
  Tensor like(const std::string& rows, char column, const Matrix<double>& m) const {
    Tensor result{rows + column, {}, m.reshaped()};
    for (const char axis : rows) result.dims.push_back(dim(axis));
    result.dims.push_back(m.cols());
    return result;
  }

  // Multiplies each element by factor(its index along `axis`).
  template <class Factor>
  void scale(char axis, const Factor& factor) {
    std::vector<Eigen::Index> strides(dims.size());
    strides[axes.find(axis)] = 1;
    walk(strides,
         [&](Eigen::Index position, Eigen::Index index) { values[position] *= factor(index); });
  }
};

// Sums over the axes that the two share.
inline Tensor operator*(const Tensor& a, const Tensor& b) {
  std::string shared;
  std::string of_a;
  std::string of_b;
  Tensor result;
  for (const char axis : a.axes) (b.axes.find(axis) == std::string::npos ? of_a : shared) += axis;
  for (const char axis : b.axes)
    of_b += shared.find(axis) == std::string::npos ? std::string(1, axis) : "";
  for (const char axis : of_a) result.dims.push_back(a.dim(axis));
  for (const char axis : of_b) result.dims.push_back(b.dim(axis));
  result.axes = of_a + of_b;
  result.values = Matrix<double>(a.matrix(of_a, shared) * b.matrix(shared, of_b)).reshaped();
  return result;
}

// A site's legs, in the order of tebd::Leg.
inline const std::string leg_names = "lrud";

inline std::vector<Eigen::Index> padded_strides(const tebd::SquareShape& shape) {
  const Eigen::Index chi = shape.chi;
  return {chi * chi * chi * chi, chi * chi * chi, chi * chi, chi, 1};
}

// With axes "slrud", and without its padding.
inline Tensor site_tensor(const tebd::Square& square, std::int64_t set, int site) {
  Tensor tensor{"s" + leg_names, {square.shape.d}, {}};
  for (int leg = 0; leg < 4; ++leg) {
    const double* weights = square.weights_on(set, site, leg);
    tensor.dims.push_back(
        std::count_if(weights, weights + square.shape.chi, [](double w) { return w != 0; }));
  }
  tensor.values.resize(tensor.size(tensor.axes));
  const double* padded = square.tensor(set, site);
  tensor.walk(padded_strides(square.shape),
              [&](Eigen::Index to, Eigen::Index from) { tensor.values[to] = padded[from]; });
  return tensor;
}

// A row-major d^2 x d^2 matrix that takes the states (s, t) to (S, T).
inline Tensor two_site_operator(const double* matrix, int d) {
  return {"tsTS", {d, d, d, d}, Eigen::Map<const Vector<double>>(matrix, d * d * d * d)};
}

}  // namespace reprise::reference
