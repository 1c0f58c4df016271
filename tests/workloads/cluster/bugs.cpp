#include <algorithm>

#include "harness/workloads/cluster/setup.hpp"
#include "reference/cluster/serial.hpp"
#include "tests/planted/plant.hpp"

namespace reprise::harness {

Workload cluster_with_bugs(Workload real) {
  using cluster_adapter::Setup;
  const auto setup = std::make_shared<std::optional<Setup>>();
  const auto learn = [setup](Parameters& parameters, std::uint64_t seed) {
    setup->emplace(parameters, seed);
  };
  // The reference on a changed case. `after_sweep` may spoil the spins.
  const auto altered = [setup](const char* name, void (*change)(Setup&),
                               void (*after_sweep)(std::span<std::uint8_t>, std::int64_t sites) =
                                   nullptr) {
    return Bug{name, [=](const Bindings& bindings) {
                 Setup changed = **setup;
                 change(changed);
                 const Arrays inputs = changed.make_inputs();
                 const auto spins = bindings.outputs.at("spins").values<std::uint8_t>();
                 auto* tallies = static_cast<cluster::Tally*>(bindings.outputs.at("tallies").data);
                 std::ranges::fill(spins, 0);
                 for (std::int64_t sweep = 0; sweep < changed.steps(); ++sweep) {
                   reference::swendsen_wang(changed.ensemble(views_of(inputs)), spins.data(), sweep,
                                            1, tallies + sweep * changed.chains());
                   if (after_sweep != nullptr) after_sweep(spins, changed.lattice.sites());
                 }
               }};
  };
  const auto nothing = [](Setup&) {};
  return plant(
      std::move(real),
      {altered("no-bug", nothing), altered("other-seed", [](Setup& changed) { ++changed.seed; }),
       altered("beta-too-high", [](Setup& changed) { changed.betas[0] *= 1.005; }),
       altered("sides-swapped",
               [](Setup& changed) { std::swap(changed.lattice.lx, changed.lattice.ly); }),
       altered("shared-stream", nothing,
               [](std::span<std::uint8_t> spins, std::int64_t sites) {
                 for (std::size_t i = sites; i < spins.size(); ++i) spins[i] = spins[i - sites];
               })},
      learn);
}

}  // namespace reprise::harness

void reprise_plant(reprise::harness::Workload& workload) {
  workload = reprise::harness::cluster_with_bugs(workload);
}
