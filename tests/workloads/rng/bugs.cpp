#include "harness/workloads/rng/request.hpp"
#include "reference/rng/serial.hpp"
#include "reference/rng/simd.hpp"
#include "tests/planted/plant.hpp"

namespace reprise::harness {

Workload rng_with_bugs(Workload real) {
  using Words = std::span<std::uint32_t>;
  const auto generator = std::make_shared<rng::Generator>();
  const auto bug = [&](const char* name,
                       const std::function<void(const rng::State&, Words)>& fill) {
    return Bug{name, [=](const Bindings& bindings) {
                 const auto words = bindings.inputs.at("state").values<std::uint64_t>();
                 fill({*generator, {words.begin(), words.end()}},
                      bindings.outputs.at("values").values<std::uint32_t>());
               }};
  };
  const auto correct = [](const rng::State& state, Words words) { rng::simd_fill(state, words); };
  const auto skips_one_more = [](const rng::State& state, Words words) {
    rng::simd_fill(rng::skip(state, 1), words);
  };
  const auto rounds_up = [](const rng::State& state, Words words) {
    rng::simd_fill(state, Words(words.data(), (words.size() + 7) / 8 * 8));
  };
  const auto rounds_down = [](const rng::State& state, Words words) {
    rng::simd_fill(state, words.first(words.size() / 8 * 8));
  };
  return plant(
      std::move(real),
      {bug("no-bug", correct), bug("skips-one-more", skips_one_more), bug("rounds-up", rounds_up),
       bug("rounds-down", rounds_down)},
      [generator](Parameters& parameters, std::uint64_t /*seed*/) {
        *generator =
            rng_adapter::Request(parameters.text("generator"), "default", {}, "0").generator();
      });
}

}  // namespace reprise::harness

void reprise_plant(reprise::harness::Workload& workload) {
  workload = reprise::harness::rng_with_bugs(workload);
}
