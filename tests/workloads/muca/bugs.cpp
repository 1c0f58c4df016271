#include <algorithm>

#include "harness/workloads/muca/outputs.hpp"
#include "reference/muca/serial.hpp"
#include "tests/planted/plant.hpp"

namespace reprise::harness {
namespace {

struct Changes {
  void (*before)(muca::Walk&) = [](muca::Walk&) {};
  void (*after)(muca::Histogram&) = [](muca::Histogram&) {};
};

class Altered : public muca::Walkers {
 public:
  Altered(std::unique_ptr<muca::Walkers> real, Changes changes)
      : real_(std::move(real)), changes_(changes) {}

  void randomise(const muca::Stream& stream) override { real_->randomise(stream); }

  muca::Histogram take(const muca::Walk& asked) override {
    muca::Walk walk = asked;
    changes_.before(walk);
    muca::Histogram counts = real_->take(walk);
    changes_.after(counts);
    return counts;
  }

 private:
  std::unique_ptr<muca::Walkers> real_;
  Changes changes_;
};

// Flips that lower the energy by 8 are accepted 2% too seldom.
void break_balance(muca::Walk& walk) {
  for (std::uint32_t& threshold :
       std::span(walk.thresholds).last(walk.thresholds.size() / muca::flip_kinds))
    threshold -= threshold / 50;
}

}  // namespace

// For cases that set `production`.
// NOLINTNEXTLINE(performance-unnecessary-value-param): it is moved
Workload muca_with_bugs(Workload real) {
  const auto settings = std::make_shared<muca::Settings>();
  const auto learn = [settings](Parameters& parameters, std::uint64_t seed) {
    *settings = {.size = static_cast<int>(parameters.integer("size")),
                 .walkers = parameters.integer("walkers"),
                 .flatness = parameters.real("flatness"),
                 .production = parameters.integer("production"),
                 .seed = seed};
  };
  const auto altered = [settings](const char* name, Changes changes) {
    return Bug{.name = name, .counted_run = [=](const Bindings& bindings) {
                 Altered walkers(
                     reference::make_walkers(
                         *settings, bindings.outputs.at("spins").values<std::uint32_t>().data()),
                     changes);
                 const muca::Result result = muca::run_sampling(*settings, walkers);
                 for (const auto& [key, array] : muca_adapter::to_arrays(*settings, result)) {
                   bindings.copy(bindings.outputs.at(key).data, array.data(), array.spec().bytes());
                 }
                 return result.flips;
               }};
  };
  const std::vector<Bug> bugs{
      altered("no-bug", {}), altered("broken-balance", {.before = break_balance}),
      altered("one-update-short",
              {.before = [](muca::Walk& walk) { walk.thermalising -= walk.thermalising > 0; }}),
      altered("loses-counts",
              {.after = [](muca::Histogram& counts) { counts[8] -= counts[8] / 100; }})};
  return plant(std::move(real), bugs, learn);
}

}  // namespace reprise::harness

void reprise_plant(reprise::harness::Workload& workload) {
  workload = reprise::harness::muca_with_bugs(workload);
}
