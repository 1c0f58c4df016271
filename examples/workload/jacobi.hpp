// One Jacobi sweep on a periodic square grid: each cell becomes the mean of its four neighbours.
#pragma once

#include "harness/core/workload/workload.hpp"

namespace jacobi {

using namespace reprise::harness;

inline constexpr Input<float> grid{"grid", "A plane wave, (size, size)"};
inline constexpr Output<float> swept{"swept", "The grid after one sweep"};

struct Setup : ParameterSet {
  using ParameterSet::ParameterSet;
  void declare(Problem& problem) const;
  double wave(std::int64_t row, std::int64_t column) const;

  std::int64_t size = number(&size, "size", "1024", {2, 65535}, "Cells along a side");
  int periods = number(&periods, "periods", "3", {0, 1000}, "Of the wave, along a row");
};

}  // namespace jacobi
