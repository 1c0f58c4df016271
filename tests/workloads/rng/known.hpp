// The oracles, and states whose next output is at an edge of the arithmetic.
#pragma once

#include <gtest/gtest.h>

#include <functional>

#include "harness/workloads/rng/selection.hpp"
#include "reference/rng/serial.hpp"
#include "tests/support/oracles.hpp"

namespace reprise::test {

using rng::Generator;
using Words = std::vector<std::uint32_t>;
using Fill = std::function<Words(const rng::State&, std::int64_t count)>;

inline std::vector<Generator> all_generators() {
  std::vector<Generator> all(rng::generator_names.size());
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = static_cast<Generator>(i);
  return all;
}

template <class T = std::uint32_t>
std::vector<T> serial_words(const rng::State& state, std::int64_t count) {
  std::vector<T> words(count);
  rng::with_generator(state.generator, [&]<Generator Which>(rng::Named<Which>) {
    rng::Engine<Which> engine(state);
    for (T& word : words) word = rng::output_as<T>(engine());
  });
  return words;
}

inline harness::rng_adapter::Selection selection_of(const harness::Json& entry) {
  const std::string name = entry.at("generator");
  if (!entry.contains("stream")) return {name, "default", {}, entry.value("offset", "0")};
  return {name, entry.at("stream_kind").get<std::string>(), entry.at("stream").get<std::string>(),
          "0"};
}

inline void expect_the_known_outputs(const Fill& fill) {
  for (const harness::Json& entry : oracles("rng", "outputs")) {
    const Words expected = entry.at("outputs");
    EXPECT_EQ(fill(selection_of(entry).state(), std::ssize(expected)), expected) << entry.dump();
  }
}

// One step before every lane is 0, p - 1 or beside a digit's boundary.
inline std::vector<rng::State> edge_states(Generator generator) {
  const rng::State start = rng::default_state(generator);
  if (generator == Generator::mrg32k3a) {
    using namespace rng::mrg;
    const rng::Offset period = (pow(rng::Offset(m1), 3) - 1) * (pow(rng::Offset(m2), 3) - 1);
    std::vector<rng::State> states;
    for (const std::uint64_t x : {0U, 1U, m2 - 1, m1 - 1}) {
      for (const std::uint64_t y : {0U, 1U, m2 - 1})
        states.push_back(rng::jump({generator, {m1 - 1, 5, x, 7, m2 - 1, y}}, period - 1));
    }
    return states;
  }
  if (!rng::is_torus(generator)) return {};
  const rng::TorusMap map = rng::torus_map(generator);
  const std::uint64_t p = map.prime();
  std::vector<rng::State> states;
  for (int digit = 0; digit < 1 << map.digit_bits; ++digit) {
    const auto boundary = static_cast<std::uint64_t>(rng::Offset(p) * digit >> map.digit_bits);
    for (const int away : {-9000, -100, -2, -1, 0, 1, 2, 20, 9000}) {
      const std::uint64_t y = boundary + p + away;
      rng::State state = start;
      for (int lane = 0; lane < map.lanes; ++lane) state.words[2 * lane + 1] = y % p << map.scale;
      states.push_back(rng::jump(state, rng::Offset(p) * p - 2));
    }
  }
  return states;
}

}  // namespace reprise::test
