#include "reference/lattice_gas/model.hpp"

#include <bit>
#include <map>
#include <stdexcept>

namespace reprise::lattice_gas {
namespace {

// The largest class, of 35, still sums to a word.
constexpr double best_odds = 0x1p26;

Candidate candidate(unsigned red, unsigned blue) {
  const Vector reds = momentum_of(red);
  const Vector blues = momentum_of(blue);
  return {static_cast<std::uint8_t>(red), static_cast<std::uint8_t>(blue),
          static_cast<std::int8_t>(reds.x - blues.x), static_cast<std::int8_t>(reds.y - blues.y)};
}

std::vector<unsigned> fhp1_outputs(unsigned mask) {
  std::vector<unsigned> pairs{0b001001, 0b010010, 0b100100};
  if (std::erase(pairs, mask) == 1) return pairs;
  return {mask == 0b010101 || mask == 0b101010 ? mask ^ 0b111111 : mask};
}

}  // namespace

Vector momentum_of(unsigned mask) {
  Vector sum;
  for (int channel = 0; channel < channels; ++channel) {
    if ((mask >> channel & 1) != 0)
      sum = {sum.x + velocity(channel).x, sum.y + velocity(channel).y};
  }
  return sum;
}

Collisions::Collisions(Rule rule) : lists(1 << 2 * channels) {
  const auto append = [&](const std::vector<unsigned>& states) {
    const List list{static_cast<std::uint16_t>(candidates.size()),
                    static_cast<std::uint16_t>(states.size())};
    for (const unsigned state : states) candidates.push_back(candidate(state % 128, state / 128));
    return list;
  };
  std::map<std::array<int, 4>, std::vector<unsigned>> classes;
  for (unsigned state = 0; state < lists.size(); ++state) {
    const unsigned red = state % 128;
    const unsigned blue = state / 128;
    const Vector momentum = momentum_of(red | blue);
    if ((red & blue) == 0)
      classes[{std::popcount(red), std::popcount(blue), momentum.x, momentum.y}].push_back(state);
  }
  for (const auto& [conserved, states] : classes) {
    const List list = append(states);
    for (const unsigned state : states) lists[state] = list;
  }
  for (unsigned mask = 0; rule == Rule::fhp1 && mask < 128; ++mask) {
    std::vector<unsigned> outputs = fhp1_outputs(mask);
    lists[mask] = append(outputs);
    for (unsigned& output : outputs) output *= 128;
    lists[mask * 128] = append(outputs);
  }
}

Model::Model(const Options& options)
    : Options(options),
      collisions(rule),
      force_threshold(lattice::threshold_of(std::clamp(force, 0.0, 1.0))),
      odds{static_cast<std::uint32_t>(best_odds)},
      stream(seed) {
  const auto is_large = [](int weight) { return std::abs(weight) > max_weight; };
  if (width < 1 || height < 2 || height % 2 != 0)
    throw std::invalid_argument("the lattice needs a width, and an even height");
  if (weights.empty() || weights.size() > max_range || std::ranges::any_of(weights, is_large) ||
      std::abs(wetting) > channels || !(temperature >= 0 && temperature <= max_temperature)) {
    throw std::invalid_argument("the weights, wetting or temperature are out of range");
  }
  while (temperature > 0 && odds.back() > 0) {
    const double deficit = static_cast<double>(odds.size()) / 4;
    odds.push_back(
        static_cast<std::uint32_t>(std::round(best_odds * std::exp(-deficit / temperature))));
  }
}

}  // namespace reprise::lattice_gas
