#include <unistd.h>

#include <cmath>
#include <cstdlib>

#include "reference/reduce/sum.hpp"
#include "tests/planted/plant.hpp"

namespace reprise::harness {
namespace {

std::span<const Float16> values(const Bindings& bindings) {
  return bindings.inputs.at("values").values<const Float16>();
}

double& sum(const Bindings& bindings) {
  return bindings.outputs.at("sum").values<double>()[0];
}

template <class Round>
double serial_sum(const Bindings& bindings, const Round& round) {
  float total = 0;
  for (const Float16 value : values(bindings)) total = round(total + widen(value));
  return total;
}

}  // namespace

extern "C" void reprise_plant(Workload& workload) {
  using B = const Bindings&;
  const auto to_half = [](float value) { return widen(to_float16(value)); };
  plant(workload,
        {{"no-bug", [](B b) { sum(b) = reference::sum(values(b)); }},
         {"dropped-tail",
          [](B b) { sum(b) = reference::sum(values(b).first(values(b).size() / 256 * 256)); }},
         {"unwritten", [](B) {}},
         {"nan", [](B b) { sum(b) = NAN; }},
         {"infinity", [](B b) { sum(b) = INFINITY; }},
         {"zero", [](B b) { sum(b) = 0; }},
         {"small-bias", [](B b) { sum(b) = 1.0001 * reference::sum(values(b)); }},
         {"fp16-accumulator", [=](B b) { sum(b) = serial_sum(b, to_half); }},
         {"crash", [](B) { std::abort(); }},
         {"hang", [](B) { pause(); }}});
}

}  // namespace reprise::harness
