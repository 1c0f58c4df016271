#include "reference/heat/solver.hpp"

#include <memory>
#include <numeric>

#include "reference/heat/faces.hpp"
#include "reference/heat/search.hpp"
#include "reference/support/threads.hpp"

namespace reprise::reference {
namespace {

using heat::Field;
using heat::Level;
using heat::VoxelGrid;
using std::int64_t;

// The processor of search.hpp. Sums are taken by fixed parts, so any count of threads agrees.
class Cores {
 public:
  template <class T>
  T* allocate(int64_t count) {
    const std::shared_ptr<T[]> array(new T[count]);
    owned_.push_back(array);
    return array.get();
  }
  template <class T>
  T* upload(std::span<const T> values) {
    return std::ranges::copy(values, allocate<T>(std::ssize(values))).out - values.size();
  }
  template <class T>
  static T read(const T* value) {
    return *value;
  }
  static int64_t scan(int64_t* counts, int count) {
    counts[count] = 0;
    std::exclusive_scan(counts, counts + count + 1, counts, int64_t{0});
    return counts[count];
  }

  static void each(int count, const auto& step) {
    parallel_ranges(count, grain, [&](int64_t first, int64_t end) {
      const auto own = step;
      for (auto i = static_cast<int>(first); i < end; ++i) own(i);
    });
  }
  static void each(const auto& network, const Level& level, const float* field, const auto& step) {
    const auto without_sum = [step](int node, float outflow) { return step(node, outflow), 0.0; };
    sum(network, level, field, without_sum, [](double) {});
  }

  static void sum(int count, const auto& step, const auto& finish) {
    finish(over_parts(count, [&](int first, int end) {
      double total = 0;
      for (int i = first; i < end; ++i) total += step(i);
      return total;
    }));
  }
  static void sum(const auto& network, const Level& level, const float* field, const auto& step,
                  const auto& finish) {
    finish(over_parts(level.nodes, [&](int first, int end) {
      return sweep(network, level.ground, field, first, end, step);
    }));
  }

  static bool cycle_at_once(const Level* /*levels*/) { return false; }

  static void balance(const VoxelGrid& grid, const Field& field, float* loads, const auto& finish) {
    finish(over_voxels(grid, field, [=](int64_t voxel, const heat::Position&, const Faces& faces) {
      loads[voxel] = static_cast<float>(faces.inflow());
      return faces.product(faces);
    }));
  }
  static void product(const VoxelGrid& grid, const Field& a, const Field& b, const auto& finish) {
    finish(over_voxels(grid, a, [&](int64_t voxel, const heat::Position& at, const Faces& faces) {
      return faces.product({grid, b, voxel, at});
    }));
  }
  static void flux(const VoxelGrid& grid, const Field& field, const std::array<double, 3>& scales,
                   float* fluxes) {
    const int dimensions = grid.box.dimensions;
    over_voxels(grid, field, [=](int64_t voxel, const heat::Position&, const Faces& faces) {
      for (int axis = 0; axis < dimensions; ++axis)
        fluxes[voxel * dimensions + axis] =
            static_cast<float>(scales[axis] * faces.mean_flow(axis));
      return 0.0;
    });
  }

 private:
  static constexpr int64_t grain = 1 << 13;

  static double over_parts(int count, const auto& part) {
    std::vector<double> totals((count + grain - 1) / grain);
    parallel_ranges(count, grain, [&](int64_t first, int64_t end) {
      totals[first / grain] = part(static_cast<int>(first), static_cast<int>(end));
    });
    return std::accumulate(totals.begin(), totals.end(), 0.0);
  }

  static double over_voxels(const VoxelGrid& grid, const Field& field, const auto& visit) {
    return over_parts(static_cast<int>(grid.box.voxels()), [&](int first, int end) {
      double total = 0;
      for_each_voxel(grid.box, first, end, [&](int64_t voxel, const heat::Position& at) {
        total += visit(voxel, at, Faces(grid, field, voxel, at));
      });
      return total;
    });
  }

  // Differences come first, so that a good conductor's rounding does not swamp a poor one's heat.
  static float outflow_of(const auto& network, const float* ground, const float* field, int node) {
    const float own = field[node];
    float outflow = ground[node] * own;
    network.for_each_bond(node,
                          [&](int other, float bond) { outflow += bond * (own - field[other]); });
    return outflow;
  }

  static double sweep(const heat::CoarseNetwork network, const float* ground, const float* field,
                      int first, int end, const auto step) {
    double total = 0;
    for (int node = first; node < end; ++node)
      total += step(node, outflow_of(network, ground, field, node));
    return total;
  }

  // Between a row's ends, every voxel has its neighbours at the same offsets.
  static double sweep(const heat::VoxelNetwork& network, const float* ground, const float* field,
                      int first, int end, const auto step) {
    const int width = network.strides[1];
    const auto [along_x, along_y, along_z] = network.upwards;
    double total = 0;
    for (int voxel = first; voxel < end;) {
      const int x = voxel % width;
      if (x == 0 || x == width - 1) {
        total += step(voxel, outflow_of(network, ground, field, voxel));
        ++voxel;
        continue;
      }
      const int64_t stop = std::min(end, voxel - x + width - 1);
      const int64_t south = network.neighbour(voxel, 2) - voxel;
      const int64_t north = network.neighbour(voxel, 3) - voxel;
      const int64_t below = network.neighbour(voxel, 4) - voxel;
      const int64_t above = network.neighbour(voxel, 5) - voxel;
#pragma omp simd reduction(+ : total)
      for (int i = voxel; i < stop; ++i) {
        const float own = field[i];
        total += step(i, ground[i] * own + along_x[i - 1] * (own - field[i - 1]) +
                             along_x[i] * (own - field[i + 1]) +
                             along_y[i + south] * (own - field[i + south]) +
                             along_y[i] * (own - field[i + north]) +
                             along_z[i + below] * (own - field[i + below]) +
                             along_z[i] * (own - field[i + above]));
      }
      voxel = static_cast<int>(stop);
    }
    return total;
  }

  std::vector<std::shared_ptr<void>> owned_;
};

}  // namespace

heat::Solution solve_conductivity(std::span<const std::uint8_t> phases, const heat::Fields& fields,
                                  const heat::Medium& medium,
                                  const std::function<void(double)>& progress) {
  Cores cores;
  return heat::Search(cores, phases, medium).solve(fields, progress);
}

heat::Solution solve_conductivity(std::span<const std::uint8_t> phases,
                                  const heat::Medium& medium) {
  std::vector<double> temperature(medium.axes.size() * medium.box.voxels());
  return solve_conductivity(phases, {{temperature, {std::ssize(medium.axes), medium.box.voxels()}}},
                            medium);
}

}  // namespace reprise::reference
