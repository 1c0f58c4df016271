#include "harness/workloads/anneal/annealer.hpp"

#include <cmath>
#include <cstring>

#include "harness/core/workload/state.hpp"
#include "harness/workloads/anneal/gpu_population.hpp"
#include "reference/anneal/annealing.hpp"
#include "reference/anneal/serial.hpp"

namespace reprise::harness::anneal_adapter {
namespace {

// With adaptive steps it ends early, and the steps that are left do nothing.
class Annealer : public Stepper {
 public:
  Annealer(const anneal::Settings& settings, std::unique_ptr<anneal::Population> population,
           bool is_sample, Bindings bindings)
      : Stepper(settings.runs * (settings.max_steps() + 1)),
        settings_(settings),
        population_(std::move(population)),
        is_sample_(is_sample),
        bindings_(std::move(bindings)) {}

  void initialise() override {
    course_ = {};
    population_->clear();
  }

  void advance(std::int64_t steps) override {
    for (; steps > 0 && !course_.is_over(settings_); --steps) {
      take_step(settings_, *population_, course_);
      progress(course_.share_done(settings_));
    }
  }

  void finish() override {
    population_->finish();
    anneal::Table rows(steps());
    for (std::size_t run = 0; run < course_.tables.size(); ++run)
      std::ranges::copy(course_.tables[run], rows.begin() + run * rows_per_run());
    bindings_.copy(bindings_.outputs.at("table").data, rows.data(),
                   std::ssize(std::as_bytes(std::span(rows))));
  }

  Arrays save() override {
    finish();
    Arrays state = download(bindings_, bindings_.outputs);
    state.emplace("histogram",
                  Array::of<std::uint32_t>({std::ssize(course_.levels)}, course_.levels));
    return state;
  }

  // A row that has been reached has replicas.
  void load(const Arrays& state) override {
    upload(bindings_, state, bindings_.outputs);
    const std::span<std::uint32_t> levels = state.at("histogram").values<std::uint32_t>();
    course_ = {{}, {levels.begin(), levels.end()}};
    anneal::Table rows(steps());
    std::memcpy(static_cast<void*>(rows.data()), state.at("table").data(),
                state.at("table").spec().bytes());
    for (std::int64_t i = 0; i < steps(); ++i) {
      if (rows[i].replicas == 0) continue;
      if (i % rows_per_run() == 0) course_.tables.emplace_back();
      course_.tables.back().push_back(rows[i]);
    }
    population_->restore(
        course_.tables.empty() ? 0 : std::llround(course_.tables.back().back().replicas));
  }

  std::optional<double> work_done() const override {
    // A sample is credited with its last word's idle bits, which a large population does not
    // notice.
    const double word = is_sample_ && settings_.coding == anneal::Coding::multi_spin ? 32 : 1;
    double swept = 0;
    for (const anneal::Table& table : course_.tables) {
      for (const anneal::Row& row : std::span(table).subspan(1))
        swept += word * std::ceil(row.replicas / word);
    }
    return swept * flips_per_replica(settings_);
  }

 private:
  std::int64_t rows_per_run() const { return settings_.max_steps() + 1; }

  anneal::Settings settings_;
  std::unique_ptr<anneal::Population> population_;
  bool is_sample_;
  Bindings bindings_;
  anneal::Course course_;
};

}  // namespace

std::unique_ptr<Runner> make_annealer(const anneal::Settings& settings,
                                      const Implementation& implementation, bool is_sample,
                                      const Bindings& bindings) {
  const anneal::Record record{data_of<std::int32_t>(bindings.outputs, "levels"),
                              data_of<std::int32_t>(bindings.outputs, "parents"),
                              data_of<std::uint32_t>(bindings.outputs, "spins")};
  std::unique_ptr<anneal::Population> population;
  if (implementation.processor == Processor::cpu) {
    population = reference::make_population(settings, record);
  } else if constexpr (built_with_cuda) {
    population = gpu_population(settings, record, implementation.from_paper, bindings);
  }
  return std::make_unique<Annealer>(settings, std::move(population), is_sample, bindings);
}

}  // namespace reprise::harness::anneal_adapter
