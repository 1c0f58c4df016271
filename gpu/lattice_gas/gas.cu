#include "gpu/lattice_gas/gas.hpp"
#include "gpu/lattice_gas/step.cuh"
#include "gpu/support/resources.hpp"

namespace reprise::gpu {

using namespace lattice_gas_kernels;

struct LatticeGas::Memory {
  Memory(const lattice_gas::Model& model, const Shortcuts& shortcuts, const std::uint8_t* solid,
         GasKernel kernel)
      : is_tiled(kernel == GasKernel::tiles && model.weights.size() <= max_tiled_gas_range),
        weights(model.weights),
        odds(model.odds),
        lists(model.collisions.lists),
        candidates(model.collisions.candidates),
        one_colour(std::span(&shortcuts.one_colour, 1)),
        best(shortcuts.best),
        tied(shortcuts.tied),
        step{.width = model.width,
             .height = model.height,
             .range = static_cast<int>(model.weights.size()),
             .wetting = model.wetting,
             .force_threshold = model.force_threshold,
             .odds_count = static_cast<int>(model.odds.size()),
             .stream = model.stream,
             .weights = weights.data(),
             .odds = odds.data(),
             .lists = lists.data(),
             .candidates = reinterpret_cast<const char4*>(candidates.data()),
             .one_colour = one_colour.data(),
             .best = best.data(),
             .tied = tied.data(),
             .solid = solid} {}

  bool is_tiled;
  DeviceBuffer<int> weights;
  DeviceBuffer<std::uint32_t> odds;
  DeviceBuffer<lattice_gas::Collisions::List> lists;
  DeviceBuffer<lattice_gas::Candidate> candidates;
  DeviceBuffer<OneColour> one_colour;
  DeviceBuffer<std::uint32_t> best;
  DeviceBuffer<std::uint16_t> tied;
  Step step;
};

LatticeGas::LatticeGas(const lattice_gas::Model& model, lattice_gas::Marks solid, GasKernel kernel)
    : memory_(std::make_unique<Memory>(model, Shortcuts(model.collisions),
                                       model.data_of("solid", solid), kernel)) {}

LatticeGas::~LatticeGas() = default;

void LatticeGas::advance(lattice_gas::Planes state, std::int64_t* pushes, std::int64_t first,
                         std::int64_t count, void* scratch, cudaStream_t stream) const {
  Step step = memory_->step;
  state.require("state", {2, step.height, step.width});
  step.pushes = reinterpret_cast<unsigned long long*>(pushes);
  std::uint8_t* current = state.data();
  auto* spare = static_cast<std::uint8_t*>(scratch);
  for (std::int64_t time = first; time < first + count; ++time) {
    if (memory_->is_tiled) {
      step_tiles(step, time, current, spare, stream);
      std::swap(current, spare);
    } else {
      step_plainly(step, time, current, spare, stream);
    }
  }
  if (current != state.data())
    check(
        cudaMemcpyAsync(state.data(), current, 2 * step.sites(), cudaMemcpyDeviceToDevice, stream));
}

}  // namespace reprise::gpu
