#include "reference/anneal/annealing.hpp"
#include "reference/anneal/serial.hpp"
#include "tests/planted/plant.hpp"

namespace reprise::harness {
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

}  // namespace

// For cases with a fixed dbeta and the multi-spin coding.
// NOLINTNEXTLINE(performance-unnecessary-value-param): it is moved
Workload anneal_with_bugs(Workload real) {
  const auto settings = std::make_shared<anneal::Settings>();
  const auto learn = [settings](Parameters& parameters, std::uint64_t seed) {
    *settings = {.size = static_cast<int>(parameters.integer("size")),
                 .replicas = parameters.integer("replicas"),
                 .sweeps = parameters.integer("sweeps"),
                 .beta = parameters.real("beta"),
                 .dbeta = parameters.real("dbeta"),
                 .runs = static_cast<int>(parameters.integer("runs")),
                 .seed = seed};
  };
  const auto altered = [settings](const char* name, Change change) {
    return Bug{name, [=](const Bindings& bindings) {
                 const auto output = [&](const char* key) { return bindings.outputs.at(key).data; };
                 Altered population(*settings,
                                    {static_cast<std::int32_t*>(output("levels")),
                                     static_cast<std::int32_t*>(output("parents")),
                                     static_cast<std::uint32_t*>(output("spins"))},
                                    change);
                 auto* rows = static_cast<anneal::Row*>(output("table"));
                 for (const anneal::Table& table : anneal::run_annealing(*settings, population))
                   rows = std::ranges::copy(table, rows).out;
               }};
  };
  const std::vector<Bug> bugs{
      altered("no-bug", [](anneal::Step&) {}),
      altered("beta-too-high",
              [](anneal::Step& step) {
                if (step.index > 0)
                  step.thresholds =
                      anneal::thresholds_at(-1.005 * std::log(step.thresholds.one * 0x1p-32) / 4);
              }),
      altered("no-resampling",
              [](anneal::Step& step) { std::ranges::fill(step.copies, 1ULL << 32); }),
      altered("shared-stream", [](anneal::Step& step) { step.run = 0; })};
  return plant(std::move(real), bugs, learn);
}

}  // namespace reprise::harness

void reprise_plant(reprise::harness::Workload& workload) {
  workload = reprise::harness::anneal_with_bugs(workload);
}
