#include "harness/workloads/cluster/setup.hpp"
#include "reference/cluster/serial.hpp"
#include "tests/planted/plant.hpp"

namespace reprise::harness::cluster_adapter {
namespace {

// The reference on a changed case. `after_sweep` may spoil what it wrote.
Bug altered(const char* name, void (*change)(Setup&),
            void (*after_sweep)(const cluster::Sweeps&) = nullptr) {
  return {name, [=](const Setup& setup, const Bindings& bindings) {
            Setup changed = setup;
            change(changed);
            const Arrays inputs = Problem::of<Setup>(changed).make_inputs();
            make_chains(changed, bindings, [&](const cluster::Sweeps& all) {
              for (std::int64_t i = 0; i < all.tallies.extent(0); ++i) {
                reference::swendsen_wang(all.part(i, 1), changed.ensemble(views_of(inputs)));
                if (after_sweep != nullptr) after_sweep(all.part(i, 1));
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
         altered("axes-swapped", nothing,
                 [](const cluster::Sweeps& sweep) { std::ranges::reverse(sweep.axes_of(0, 0)); }),
         altered("shared-stream", nothing, [](const cluster::Sweeps& sweep) {
           for (std::int64_t i = 1; i < sweep.spins.extent(0); ++i)
             std::ranges::copy(sweep.spins[0], sweep.spins[i].begin());
         })});
}

}  // namespace reprise::harness::cluster_adapter
