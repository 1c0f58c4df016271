#include "harness/workloads/motif/problems.hpp"
#include "tests/planted/plant.hpp"

namespace reprise::harness {
namespace {

struct Slip {
  const char* name;
  void (*spoil)(Arrays& outputs);
};

void drop_hit(Arrays& outputs) {
  for (const char* name : {"keys", "scores"}) {
    ArrayView shorter = outputs.at(name).view();
    --shorter.spec.shape[0];
    outputs.at(name) = Array::copy_of(shorter);
  }
}

constexpr Slip slips[] = {
    {"no-bug", [](Arrays&) {}},
    {"lost-hit", drop_hit},
    {"wrong-strand", [](Arrays& outputs) { outputs.at("keys").values<motif::Key>()[0] ^= 1; }},
    {"unsorted",
     [](Arrays& outputs) {
       std::ranges::reverse(outputs.at("keys").values<motif::Key>().last(2));
     }},
    {"fp32-scores",
     [](Arrays& outputs) {
       outputs.at("scores") = outputs.at("scores").converted(DType::f32).converted(DType::f64);
     }},
    {"copied-chain",
     [](Arrays& outputs) {
       const auto sites = outputs.at("sites").values<motif::Site>();
       std::ranges::copy(sites.first(sites.size() / 2), sites.last(sites.size() / 2).begin());
     }},
    {"site-past-the-end",
     [](Arrays& outputs) { outputs.at("sites").values<motif::Site>()[0] = 1 << 20; }}};

// A scan's hits are in no bound array, so these bugs spoil what the reference hands over.
class Slipping : public Problem {
 public:
  explicit Slipping(std::unique_ptr<Problem> real) : real_(std::move(real)) {}

  Specs input_specs() const override { return real_->input_specs(); }
  Arrays make_inputs() override { return real_->make_inputs(); }
  Division division() const override { return real_->division(); }
  Verdict judge(const Evidence& evidence) const override { return real_->judge(evidence); }

  Plan plan(const Implementation& implementation) const override {
    const auto* slip = std::ranges::find(slips, implementation.name, &Slip::name);
    if (slip == std::end(slips)) return real_->plan(implementation);
    Plan plan = real_->plan({"reference", Role::reference, Processor::cpu});
    plan.convert_outputs = [slip, convert = plan.convert_outputs](Arrays& outputs) {
      if (convert) convert(outputs);
      slip->spoil(outputs);
    };
    return plan;
  }

 private:
  std::unique_ptr<Problem> real_;
};

}  // namespace

Workload motif_with_bugs(Workload real) {
  for (const Slip& slip : slips)
    real.implementations.push_back({.name = slip.name, .processor = Processor::cpu});
  real.prepare = [prepare = real.prepare](Parameters& parameters, std::uint64_t seed) {
    return std::make_unique<Slipping>(prepare(parameters, seed));
  };
  return real;
}

}  // namespace reprise::harness

void reprise_plant(reprise::harness::Workload& workload) {
  workload = reprise::harness::motif_with_bugs(workload);
}
