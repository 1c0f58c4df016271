#include "tests/planted/plant.hpp"

#include <algorithm>

namespace reprise::harness {
namespace {

class Planted : public Problem {
 public:
  Planted(std::unique_ptr<Problem> real, Implementation tuned, std::vector<Bug> bugs)
      : real_(std::move(real)), tuned_(std::move(tuned)), bugs_(std::move(bugs)) {}

  Specs input_specs() const override { return real_->input_specs(); }
  Arrays make_inputs() override { return real_->make_inputs(); }
  Division division() const override { return real_->division(); }

  Plan plan(const Implementation& implementation) const override {
    const Bug* bug = find(implementation);
    if (bug == nullptr) return real_->plan(implementation);
    Plan plan = real_->plan(tuned_);
    plan.set_up = [bug](const Bindings& bindings) {
      if (!bug->run)
        return make_counting_runner(
            [bug, bindings](const Progress&) { return bug->counted_run(bindings); });
      return make_runner([bug, bindings] { bug->run(bindings); });
    };
    return plan;
  }

  Verdict judge(const Evidence& seen) const override {
    return real_->judge({find(seen.implementation) != nullptr ? tuned_ : seen.implementation,
                         seen.inputs, seen.outputs, seen.expected, seen.units, seen.known});
  }

 private:
  const Bug* find(const Implementation& implementation) const {
    const auto found = std::ranges::find(bugs_, implementation.name, &Bug::name);
    return found == bugs_.end() ? nullptr : &*found;
  }

  std::unique_ptr<Problem> real_;
  Implementation tuned_;
  std::vector<Bug> bugs_;
};

}  // namespace

Workload plant(Workload real, const std::vector<Bug>& bugs, const Learn& learn) {
  const auto found = std::ranges::find(real.implementations, "tuned", &Implementation::name);
  const Implementation tuned =
      found != real.implementations.end() ? *found : real.implementations.front();
  for (const Bug& bug : bugs) {
    real.implementations.push_back({.name = bug.name, .processor = Processor::cpu});
  }
  real.prepare = [=, prepare = real.prepare](Parameters& parameters, std::uint64_t seed) {
    if (Parameters copy = parameters; learn) learn(copy, seed);
    return std::make_unique<Planted>(prepare(parameters, seed), tuned, bugs);
  };
  return real;
}

}  // namespace reprise::harness
