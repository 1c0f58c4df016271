#include "harness/workloads/anneal/setup.hpp"
#include "reference/anneal/serial.hpp"
#include "tests/planted/plant.hpp"

namespace reprise::harness::anneal_adapter {
namespace {

using Change = void (*)(anneal::Step&);

// Gives the serial population a changed step, and the record of the step's own run.
class Altered : public anneal::Population {
 public:
  Altered(const anneal::Settings& settings, const anneal::Record& record, Change change)
      : real_(reference::make_population(settings, record)),
        settings_(settings),
        record_(record),
        change_(change) {}

  void clear() override { real_->clear(); }
  void finish() override { real_->finish(); }

  anneal::Census take(const anneal::Step& asked) override {
    anneal::Step step = asked;
    change_(step);
    anneal::Census census = real_->take(step);
    const std::int64_t slots = settings_.capacity();
    for (std::int32_t* array : {record_.levels, record_.parents}) {
      std::copy_backward(array + step.row(settings_) * slots,
                         array + (step.row(settings_) + 1) * slots,
                         array + (asked.row(settings_) + 1) * slots);
    }
    return census;
  }

 private:
  std::unique_ptr<anneal::Population> real_;
  anneal::Settings settings_;
  anneal::Record record_;
  Change change_;
};

Bug altered(const char* name, Change change) {
  return {name, [=](const Setup& setup, const Bindings& bindings) {
            const Settings settings = setup.settings(setup.coding);
            Altered population(settings, record_of(bindings), change);
            auto next = table(bindings).begin();
            for (const anneal::Table& rows : run_annealing(settings, population))
              next = std::ranges::copy(rows, next).out;
          }};
}

}  // namespace

// For cases with a fixed dbeta.
extern "C" void reprise_plant(Workload& workload) {
  plant(workload, {altered("no-bug", [](anneal::Step&) {}),
                   altered("beta-too-high",
                           [](anneal::Step& step) {
                             if (step.index > 0)
                               step.thresholds = anneal::thresholds_at(
                                   -1.005 * std::log(step.thresholds.one * 0x1p-32) / 4);
                           }),
                   altered("no-resampling",
                           [](anneal::Step& step) { std::ranges::fill(step.copies, 1ULL << 32); }),
                   altered("shared-stream", [](anneal::Step& step) { step.run = 0; })});
}

}  // namespace reprise::harness::anneal_adapter
