#include "reference/sde/draws.hpp"

#include <algorithm>

#include "reference/jit/evaluator.hpp"
#include "reference/support/splitmix.hpp"

namespace reprise::sde {

using std::int64_t;

void draw_starts(const jit::Program& program, View<const double, 2> constants,
                 View<double, 3> values, std::uint64_t seed) {
  const int64_t paths = values.extent(2);
  values.require("values", {std::ssize(program.results), constants.extent(0), paths});
  constants.require("constants", {constants.extent(0), program.scalars - 1});
  jit::Evaluator<double> evaluator(program, 1);
  std::array<double, jit::block_size> uniform{};
  double* out = values.data();
  for (int which = 0; which < values.extent(0); ++which) {
    const SplitMix random(SplitMix(seed).bits(which));
    for (int64_t member = 0; member < values.extent(1); ++member) {
      evaluator.bind(constants[member]);
      for (int64_t first = 0; first < paths; first += jit::block_size) {
        const auto count = static_cast<int>(std::min<int64_t>(jit::block_size, paths - first));
        // The middle of one of 2^52 cells, so it is neither 0 nor 1.
        for (int i = 0; i < count; ++i)
          uniform[i] = (static_cast<double>(random.bits(first + i) >> 12) + 0.5) * 0x1p-52;
        evaluator.run(std::array<const double*, 1>{uniform.data()}, count);
        out = std::copy_n(evaluator.result(which), count, out);
      }
    }
  }
}

}  // namespace reprise::sde
