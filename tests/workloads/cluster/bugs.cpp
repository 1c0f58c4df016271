#include "harness/workloads/cluster/setup.hpp"
#include "reference/cluster/serial.hpp"
#include "tests/planted/plant.hpp"

namespace reprise::harness::cluster_adapter {
namespace {

// The reference on a changed case. `after_sweep` may spoil the spins.
Bug altered(const char* name, void (*change)(Setup&),
            void (*after_sweep)(View<std::uint8_t, 2>) = nullptr) {
  return {name, [=](const Setup& setup, const Bindings& bindings) {
            Setup changed = setup;
            change(changed);
            const Arrays inputs = Problem::of<Setup>(changed).make_inputs();
            make_chains(changed, bindings, [&](const cluster::Sweeps& all) {
              for (std::int64_t i = 0; i < all.tallies.extent(0); ++i) {
                reference::swendsen_wang({all.spins, all.tallies.rows(i, 1), i},
                                         changed.ensemble(views_of(inputs)));
                if (after_sweep != nullptr) after_sweep(all.spins);
              }
            })->run();
          }};
}

}  // namespace

extern "C" void reprise_plant(Workload& workload) {
  const auto nothing = [](Setup&) {};
  plant(workload,
        {altered("no-bug", nothing), altered("other-seed", [](Setup& changed) { ++changed.seed; }),
         altered("beta-too-high", [](Setup& changed) { changed.betas[0] *= 1.005; }),
         altered("sides-swapped",
                 [](Setup& changed) { std::swap(changed.lattice.lx, changed.lattice.ly); }),
         altered("shared-stream", nothing, [](View<std::uint8_t, 2> chains) {
           for (std::int64_t i = 1; i < chains.extent(0); ++i)
             std::ranges::copy(chains[0], chains[i].begin());
         })});
}

}  // namespace reprise::harness::cluster_adapter
