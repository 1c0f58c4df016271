// A toy workload that advances in steps: each step takes every cell x to 5 x + step, modulo 2^64.
#include <algorithm>
#include <chrono>
#include <thread>

#include "harness/core/workload/workload.hpp"
#include "tests/planted/toys/kernels.hpp"

namespace reprise::harness {
namespace {

constexpr std::int64_t cell_count = 7;

struct Habits {
  std::int64_t delay_microseconds = 0;
  bool drifts_late = false;
  bool slips_once = false;
  bool forgets_the_step = false;
};

class HostWalk : public Stepper {
 public:
  HostWalk(std::int64_t steps, Habits habits, Bindings bindings)
      : Stepper(steps), habits_(habits), bound_(std::move(bindings)) {}

  void initialise() override {
    const auto start = bound_.inputs.at("start").values<std::uint64_t>();
    cells_.assign(start.begin(), start.end());
    step_ = 0;
  }
  void advance(std::int64_t count) override {
    std::this_thread::sleep_for(std::chrono::microseconds(habits_.delay_microseconds * count));
    for (const std::int64_t end = step_ + count; step_ < end; ++step_) {
      const bool drifts =
          (habits_.drifts_late && step_ > steps() / 2) || (habits_.slips_once && step_ == 25);
      for (std::uint64_t& cell : cells_) cell = 5 * cell + step_ + (drifts ? 1 : 0);
    }
  }
  void finish() override {
    std::ranges::copy(cells_, bound_.outputs.at("cells").values<std::uint64_t>().begin());
  }

  Arrays save() override {
    return {{"cells", Array::of({cell_count}, cells_)},
            {"step", Array::of<std::int64_t>({}, {step_})}};
  }
  void load(const Arrays& state) override {
    const auto cells = state.at("cells").values<std::uint64_t>();
    cells_.assign(cells.begin(), cells.end());
    if (!habits_.forgets_the_step) step_ = state.at("step").values<std::int64_t>()[0];
  }

 private:
  Habits habits_;
  Bindings bound_;
  std::vector<std::uint64_t> cells_;
  std::int64_t step_ = 0;
};

class Walk : public Problem {
 public:
  explicit Walk(const Parameters& parameters)
      : steps_(parameters.integer("steps")),
        window_(parameters.integer("window")),
        reference_habits_{.delay_microseconds = parameters.integer("delay"),
                          .forgets_the_step = parameters.boolean("forgetful")} {}

  Specs input_specs() const override { return {{"start", {DType::u64, {cell_count}}}}; }
  Arrays make_inputs() override {
    return {{"start", Array::of<std::uint64_t>({cell_count}, {0, 1, 2, 3, 4, 5, 6})}};
  }
  Division division() const override {
    Division division{Division::Kind::steps, steps_, "steps"};
    if (window_ == 0) return division;
    division.window = {window_, [](const Arrays& state, const Arrays& expected) {
                         return check_exact("window", Against::reference, state.at("cells"),
                                            expected.at("cells"));
                       }};
    return division;
  }

  Plan plan(const Implementation& implementation) const override {
    Plan plan{.outputs = {{"cells", {DType::u64, {cell_count}}}},
              .work = {static_cast<double>(steps_), "steps/s"},
              .repeatable = true};
    const Habits habits = implementation.role == Role::reference
                              ? reference_habits_
                              : Habits{.drifts_late = implementation.name == "drifts-late",
                                       .slips_once = implementation.name == "slips-once"};
    if (implementation.processor == Processor::cpu) {
      plan.set_up = [steps = steps_, habits](const Bindings& bindings) {
        return std::make_unique<HostWalk>(steps, habits, bindings);
      };
    } else if constexpr (built_with_cuda) {
      plan.set_up = std::bind_front(set_up_walk_on_gpu, steps_);
    }
    return plan;
  }

  Verdict judge(const Evidence& evidence) const override {
    const Array& cells = evidence.outputs.at("cells");
    if (evidence.expected != nullptr) {
      return {{check_exact("cells", Against::reference, cells, evidence.expected->at("cells"))}};
    }
    // Neighbours start 1 apart, and each step multiplies the gap by 5.
    std::uint64_t gap = 1;
    for (std::int64_t step = 0; step < steps_; ++step) gap *= 5;
    const auto values = cells.values<std::uint64_t>();
    return {
        {check_exact("gap", Against::oracle, Array::of<std::uint64_t>({}, {values[1] - values[0]}),
                     Array::of<std::uint64_t>({}, {gap}))}};
  }

 private:
  std::int64_t steps_;
  std::int64_t window_;
  Habits reference_habits_;
};

}  // namespace

Workload walk_workload() {
  return {
      .name = "walk",
      .parameters = {{.name = "steps", .type = ParameterType::integer, .default_value = "100"},
                     {.name = "delay", .type = ParameterType::integer, .default_value = "0"},
                     {.name = "window", .type = ParameterType::integer, .default_value = "0"},
                     {.name = "forgetful", .type = ParameterType::boolean, .default_value = "no"}},
      .implementations = {{"reference", Role::reference, Processor::cpu},
                          {"correct", Role::gpu, Processor::cpu},
                          {"drifts-late", Role::gpu, Processor::cpu},
                          {"slips-once", Role::gpu, Processor::cpu},
                          {"gpu-correct"},
                          {"library", Role::peer, Processor::cpu}},
      .prepare = [](Parameters& parameters, std::uint64_t /*seed*/) {
        return std::make_unique<Walk>(parameters);
      }};
}

}  // namespace reprise::harness

void reprise_define(reprise::harness::Workload& workload) {
  workload = reprise::harness::walk_workload();
}
