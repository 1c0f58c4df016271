#include "harness/workloads/motif/setup.hpp"
#include "tests/planted/plant.hpp"

namespace reprise::harness::motif_adapter {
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
    {"wrong-strand", [](Arrays& outputs) { output::keys(outputs)[0] ^= 1; }},
    {"unsorted", [](Arrays& outputs) { std::ranges::reverse(output::keys(outputs).last(2)); }},
    {"fp32-scores",
     [](Arrays& outputs) {
       outputs.at("scores") = outputs.at("scores").converted(DType::f32).converted(DType::f64);
     }},
    {"copied-chain",
     [](Arrays& outputs) {
       const auto sites = output::sites(outputs);
       std::ranges::copy(sites.first(sites.size() / 2), sites.last(sites.size() / 2).begin());
     }},
    {"site-past-the-end", [](Arrays& outputs) { output::sites(outputs)[0] = 1 << 20; }}};

}  // namespace

// A scan's hits are in no bound array, so these bugs spoil what the reference hands over.
extern "C" void reprise_plant(Workload& workload) {
  for (const Slip& slip : slips) {
    Implementation bug = workload.implementations.front();
    bug.name = slip.name;
    bug.role = Role::gpu;
    for (auto& [type, code] : bug.code) {
      code = [spoil = slip.spoil, real = code](const void* setup, Plan& plan) {
        real(setup, plan);
        plan.convert_outputs = [spoil, convert = plan.convert_outputs](Arrays& outputs) {
          if (convert) convert(outputs);
          spoil(outputs);
        };
      };
    }
    workload.implementations.push_back(bug);
  }
}

}  // namespace reprise::harness::motif_adapter
