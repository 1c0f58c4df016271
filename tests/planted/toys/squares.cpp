// A toy workload of independent units, with an implementation for each way to misbehave.
#include <chrono>
#include <csignal>
#include <cstdio>
#include <thread>

#include "harness/core/workload/workload.hpp"
#include "tests/planted/toys/kernels.hpp"

namespace reprise::harness {
namespace {

std::unique_ptr<Runner> set_up_on_host(const std::string& name, std::int64_t delay_microseconds,
                                       const Bindings& bindings) {
  const auto values = bindings.inputs.at("values").values<std::int64_t>();
  const auto squares = bindings.outputs.at("squares").values<std::int64_t>();
  return make_runner([=, units = bindings.units, calls = 0]() mutable {
    ++calls;
    if (name == "throws") throw std::runtime_error("no convergence");
    if (name == "exits") std::_Exit(0);
    if (name == "crashing-peer") std::raise(SIGKILL);
    if (name == "prints" && calls == 1) std::puts("noise from a library");
    if (name == "answers-once" && calls > 1) return;
    while (name == "hangs") std::this_thread::sleep_for(std::chrono::seconds(1));
    if (name == "reference") {
      std::this_thread::sleep_for(std::chrono::microseconds(delay_microseconds * units.size()));
    }
    for (std::int64_t i = 0; i < units.size(); ++i) {
      squares[units[i]] = values[units[i]] * values[units[i]];
    }
    if (name == "wrong-last" || (name == "wrong-at-first" && calls == 1)) ++squares.back();
    if (name == "writes-input") values.front() = 0;
  });
}

class Squares : public Problem {
 public:
  Squares(const Parameters& parameters, std::uint64_t seed)
      : spec_{DType::i64, {parameters.integer("n")}},
        delay_(parameters.integer("delay")),
        first_(static_cast<std::int64_t>(seed % 100) + 1) {}

  Specs input_specs() const override { return {{"values", spec_}}; }
  Division division() const override { return {Division::Kind::units, spec_.count(), "values"}; }

  Arrays make_inputs() override {
    const Array array(spec_);
    std::int64_t next = first_;
    for (std::int64_t& value : array.values<std::int64_t>()) value = next++;
    return {{"values", array}};
  }

  Plan plan(const Implementation& implementation) const override {
    const std::string& name = implementation.name;
    const double bytes = name == "gpu-too-fast" ? 1e12 : static_cast<double>(spec_.bytes());
    Plan plan{.outputs = {{"squares", spec_}},
              .work = {static_cast<double>(spec_.count()), "values/s", {{resource::read, bytes}}},
              .synchronises = name == "gpu-synchronises"};
    if (implementation.processor == Processor::cpu) {
      plan.set_up = std::bind_front(set_up_on_host, name, delay_);
    } else if constexpr (built_with_cuda) {
      plan.set_up = std::bind_front(set_up_squares_on_gpu, name);
    }
    return plan;
  }

  Verdict judge(const Evidence& evidence) const override {
    const bool is_reference = evidence.expected == nullptr;
    const auto all = evidence.outputs.at("squares").values<std::int64_t>();
    std::vector<std::int64_t> got;
    std::vector<std::int64_t> expected;
    for (std::int64_t i = 0; i < evidence.units.size(); ++i) {
      const std::int64_t unit = evidence.units[i];
      got.push_back(all[unit]);
      expected.push_back(is_reference
                             ? (first_ + unit) * (first_ + unit)
                             : evidence.expected->at("squares").values<std::int64_t>()[unit]);
    }
    const Shape shape{evidence.units.size()};
    return {{check_exact("squares", is_reference ? Against::oracle : Against::reference,
                         Array::of(shape, got), Array::of(shape, expected))}};
  }

 private:
  ArraySpec spec_;
  std::int64_t delay_;
  std::int64_t first_;
};

}  // namespace

Workload squares_workload() {
  Workload workload{
      .name = "squares",
      .parameters =
          {{.name = "n", .type = ParameterType::integer, .default_value = "100", .min = 1},
           {.name = "delay", .type = ParameterType::integer, .default_value = "0"}},
      .implementations = {{"reference", Role::reference, Processor::cpu}},
      .prepare = [](Parameters& parameters, std::uint64_t seed) {
        return std::make_unique<Squares>(parameters, seed);
      }};
  for (const char* name : {"throws", "writes-input", "wrong-last", "wrong-at-first", "answers-once",
                           "prints", "correct", "exits", "hangs"}) {
    workload.implementations.push_back({name, Role::gpu, Processor::cpu});
  }
  for (const char* name :
       {"gpu-overruns", "gpu-writes-input", "gpu-other-stream", "gpu-answers-once", "gpu-too-fast",
        "gpu-secretly-synchronises", "gpu-wants-more-shared", "gpu-illegal-address",
        "gpu-synchronises", "gpu-correct"}) {
    workload.implementations.push_back({name});
  }
  workload.implementations.push_back({"crashing-peer", Role::peer, Processor::cpu});
  return workload;
}

}  // namespace reprise::harness

void reprise_define(reprise::harness::Workload& workload) {
  workload = reprise::harness::squares_workload();
}
