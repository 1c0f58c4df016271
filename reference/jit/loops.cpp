#include "reference/jit/loops.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace reprise::reference {
namespace {

using jit::Data;
using std::int64_t;

template <class T = float>
const T* array(const Data& data, int which) {
  return static_cast<const T*>(data.arrays[which]);
}

float fused(float a, float b) {
  return -a * b - a / (1 + b * b);
}

// Calls visit(x, left, right), with the two ends apart so that the rest is vectorised.
template <class Visit>
void along_row(int64_t width, const Visit& visit) {
  visit(0, 0, std::min<int64_t>(1, width - 1));
  for (int64_t x = 1; x < width - 1; ++x) visit(x, x - 1, x + 1);
  if (width > 1) visit(width - 1, width - 2, width - 1);
}

double reduction(const float* a, const float* b, int64_t count) {
  std::array<double, 64> sums{};
  for (int64_t first = 0; first < count; first += std::ssize(sums)) {
    const int64_t part = std::min<int64_t>(std::ssize(sums), count - first);
    for (int64_t i = 0; i < part; ++i) sums[i] += fused(a[first + i], b[first + i]);
  }
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

void hotspot(const Data& data, float* result) {
  const int64_t height = data.sides[1];
  const int64_t width = data.sides[2];
  std::array<float, 5> scalars{};
  std::ranges::copy(data.scalars, scalars.begin());
  for (int64_t y = 0; y < height; ++y) {
    const float* row = array(data, 0) + y * width;
    const float* above = y > 0 ? row - width : row;
    const float* below = y + 1 < height ? row + width : row;
    const float* power = array(data, 1) + y * width;
    along_row(width, [=, out = result + y * width](int64_t x, int64_t left, int64_t right) {
      const auto [rate, gy, gx, ambient, gz] = scalars;
      const float here = row[x];
      out[x] = here + rate * (power[x] + (above[x] + below[x] - 2 * here) * gy +
                              (row[left] + row[right] - 2 * here) * gx + (ambient - here) * gz);
    });
  }
}

void pathfinder(const Data& data, std::int32_t* result) {
  const auto* wall = array<std::int32_t>(data, 0);
  const auto* cost = array<std::int32_t>(data, 1);
  along_row(data.count(), [=](int64_t x, int64_t left, int64_t right) {
    result[x] = wall[x] + std::min(std::min(cost[left], cost[x]), cost[right]);
  });
}

}  // namespace

void run_by_hand(jit::Example example, const Data& data, void* result) {
  const float* a = array(data, 0);
  const float* b = array(data, 1);
  const int64_t count = data.count();
  auto* out = static_cast<float*>(result);
  switch (example) {
    case jit::Example::reduction: *static_cast<double*>(result) = reduction(a, b, count); break;
    case jit::Example::map: std::transform(a, a + count, b, out, fused); break;
    case jit::Example::hotspot: hotspot(data, out); break;
    case jit::Example::pathfinder: pathfinder(data, static_cast<std::int32_t*>(result)); break;
    case jit::Example::nn:
      std::transform(
          a, a + count, b, out,
          [y = static_cast<float>(data.scalars[0]), x = static_cast<float>(data.scalars[1])](
              float latitude, float longitude) {
            return std::sqrt((latitude - y) * (latitude - y) + (longitude - x) * (longitude - x));
          });
  }
}

}  // namespace reprise::reference
