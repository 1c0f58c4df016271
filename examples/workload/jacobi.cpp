#include "jacobi.hpp"

#include <cmath>
#include <numbers>

namespace jacobi {

// u'(y, x) = (u(y - 1, x) + u(y + 1, x) + u(y, x - 1) + u(y, x + 1)) / 4
auto sweep_serially(const Setup& setup, const Bindings& bindings) {
  return [n = setup.size, u = grid(bindings), next = swept(bindings), rows = bindings.units] {
    for (std::int64_t i = 0; i < rows.size(); ++i) {
      const std::int64_t y = rows[i];
      const float* up = &u[(y + n - 1) % n * n];
      const float* down = &u[(y + 1) % n * n];
      const float* row = &u[y * n];
      for (std::int64_t x = 0; x < n; ++x)
        next[y * n + x] =
            (up[x] + down[x] + row[x > 0 ? x - 1 : n - 1] + row[x + 1 < n ? x + 1 : 0]) / 4;
    }
  };
}

double Setup::wave(std::int64_t row, std::int64_t column) const {
  return std::cos(2 * std::numbers::pi * static_cast<double>(row + periods * column) /
                  static_cast<double>(size));
}

void Setup::declare(Problem& problem) const {
  problem.input(grid, {size, size}, [this](std::span<float> cells) {
    for (std::int64_t i = 0; i < size * size; ++i)
      cells[i] = static_cast<float>(wave(i / size, i % size));
  });
  problem.outputs({swept.shaped({size, size})});
  problem.units(size, "rows");
  const auto cells = static_cast<double>(size * size);
  problem.common.work = {
      cells, "cells/s", {{resource::read, 4 * cells}, {resource::write, 4 * cells}}};

  const Tolerance rounding{4 * roundoff_of(DType::f32), 1,
                           "three additions, and the input's rounding"};
  problem.agree(swept, [=](const Pairing&) { return rounding; });
  // A plane wave is an eigenvector: a sweep multiplies it by (cos ky + cos kx) / 2.
  problem.oracle([=, this](const Evidence& run, Verdict& verdict) {
    const double factor = (wave(1, 0) + wave(0, 1)) / 2;
    std::vector<double> exact(run.units.size() * size);
    for (std::int64_t i = 0; i < std::ssize(exact); ++i)
      exact[i] = factor * wave(run.units[i / size], i % size);
    verdict.add(check_close("eigenvector", Against::oracle, rows_of(swept.in(run), run.units),
                            Array::of({run.units.size(), size}, exact), rounding));
  });
}

extern "C" void reprise_define(Workload& workload) {
  workload.summary = "One Jacobi sweep of a periodic grid";
  workload.cases<Setup>();
  workload.inputs = {grid};
  workload.outputs = {swept};
  workload.implementations = {serial("reference", "Row by row"),
                              on_gpu("tuned", "A thread for each cell")};
  workload.bind("reference", sweep_serially);
}

}  // namespace jacobi
