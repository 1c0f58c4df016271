#include "harness/workloads/rng/setup.hpp"
#include "reference/rng/serial.hpp"
#include "reference/rng/simd.hpp"
#include "tests/planted/plant.hpp"

namespace reprise::harness::rng_adapter {

extern "C" void reprise_plant(Workload& workload) {
  using Words = std::span<std::uint32_t>;
  const auto bug = [](const char* name, void (*fill)(const rng::State&, Words)) {
    return Bug(name, [fill](const Setup& setup, const Bindings& bindings) {
      fill(setup.state_in(bindings), values.as<std::uint32_t>(bindings));
    });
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
  plant(workload, {bug("no-bug", correct), bug("skips-one-more", skips_one_more),
                   bug("rounds-up", rounds_up), bug("rounds-down", rounds_down)});
}

}  // namespace reprise::harness::rng_adapter
