#include <gtest/gtest.h>

#include <tuple>

#include "reference/heat/finite_volume.hpp"
#include "reference/support/threads.hpp"
#include "tests/support/oracles.hpp"
#include "tests/workloads/heat/trial.hpp"

namespace reprise::test {
namespace {

using heat::Conduction;
using heat::Edge;
using Labels = std::vector<std::uint8_t>;

constexpr std::array all_walls{Edge::walls, Edge::walls, Edge::walls};

void expect_lattice_values(const harness::Json& entry, const std::vector<double>& field) {
  for (std::size_t i = 0; i < entry.at("at").size(); ++i)
    EXPECT_NEAR(field[entry.at("at")[i]], entry.at("lattice")[i], 1e-7);
}

TEST(HeatScheme, GivesTheSlab) {
  for (const auto& entry : oracles("heat", "slab")) {
    Conduction slab{{3, {50, 1, 1}, all_walls}, {{1, 1}}};
    slab.faces[0] = slab.faces[1] = {heat::Face::Kind::fixed, 1};
    std::vector<double> field(50);
    heat::conduct(slab, Labels(50), slab.least_rate(), entry.at("steps"), field);
    expect_lattice_values(entry, field);
  }
}

TEST(HeatScheme, GivesTwoBodiesInContact) {
  const Conduction bodies{{3, {400, 1, 1}, all_walls}, {{4, 2}, {1, 1}}};
  Labels labels(400);
  std::vector<double> field(400);
  std::fill_n(labels.rbegin(), 200, 1);
  std::fill_n(field.begin(), 200, 1);
  heat::conduct(bodies, labels, bodies.least_rate(), 3000, field);
  expect_lattice_values(oracles("heat", "contact")[0], field);
}

TEST(HeatScheme, TakesAMirrorAsTheDoubledBox) {
  const HeatTrial half({3, {5, 4, 3}, {Edge::mirror, Edge::mirror, Edge::mirror}}, 4, 1);
  Conduction mirrored = half.conduction;
  for (heat::Material& material : mirrored.materials)
    material.capacity = material.capacity > 0 ? 1 : 0;
  Conduction doubled = mirrored;
  doubled.box = {3, {10, 8, 6}};
  Labels labels;
  for (int i = 0; i < 480; ++i)
    labels.push_back(half.labels[reference::voxel_of(mirrored.box, {i % 10, i / 10 % 8, i / 80})]);
  heat::Body body{mirrored.box};
  for (const heat::Material& material : mirrored.materials)
    body.phases.push_back({{{0, material.conductivity}}});
  const heat::Tensor k = reference::solve_conductivity(half.labels, heat::Medium(body, {1e-8})).k;
  for (int axis = 0; axis < 3; ++axis) {
    const auto excess = [&](const Conduction& conduction, const Labels& its_labels) {
      return heat::excess_of_walk(conduction, its_labels, axis, k[axis][axis], 4, 1000).value();
    };
    EXPECT_NEAR(excess(mirrored, half.labels), excess(doubled, labels), 1e-5);
    EXPECT_GT(excess(mirrored, half.labels), 0.01 * k[axis][axis]);
  }
  EXPECT_FALSE(heat::excess_of_walk(mirrored, half.labels, 0, k[0][0], 20, 3));
}

TEST(HeatRules, KeepDetailedBalance) {
  const HeatTrial trial({3, {2, 2, 2}, all_walls}, 7, 1);
  const heat::Rules rules = trial.rules();
  for (int i = 0; i < 7; ++i) {
    for (int j = 0; j < 7; ++j) {
      EXPECT_NEAR(trial.conduction.materials[i].capacity * rules.thresholds[7 * i + j],
                  trial.conduction.materials[j].capacity * rules.thresholds[7 * j + i], 4);
    }
  }
}

TEST(HeatRules, TakeTheRateFromBondsAndNotFromPhases) {
  const Conduction light_beside_metal{{}, {{1, 1}, {1000, 1000}}};
  EXPECT_NEAR(light_beside_metal.least_rate(), 2000.0 / 1001, 1e-12);
  EXPECT_THROW(heat::Rules(light_beside_metal, 1, {}, 0), std::invalid_argument);
}

TEST(HeatWalk, GoesOnFromAnyStep) {
  HeatTrial whole({3, {5, 3, 4}, {Edge::walls, Edge::mirror, Edge::periodic}}, 3, 200);
  HeatTrial parts = whole;
  whole.walk(0, 101);
  for (const auto& [first, count] : {std::pair{0, 1}, {1, 2}, {3, 47}, {50, 51}})
    parts.walk(first, count);
  EXPECT_EQ(whole.positions, parts.positions);
  EXPECT_EQ(whole.carried, parts.carried);
}

TEST(HeatWalk, HasTheBitsOfThePlainOne) {
  for (const heat::Box& box : {heat::Box{3, {5, 3, 4}, {Edge::walls, Edge::mirror, Edge::periodic}},
                               heat::Box{3, {2, 1, 3}, all_walls},
                               heat::Box{2, {7, 1, 1}, {Edge::mirror, Edge::periodic}}}) {
    HeatTrial fast(box, 4, 50);
    HeatTrial plain = fast;
    fast.walk(3, 300);
    for (int i = 0; i < 50; ++i)
      reference::plain::walk(plain.rules(), plain.labels, i, 3, 300, plain.positions[i],
                             plain.carried[i]);
    EXPECT_EQ(fast.positions, plain.positions);
    EXPECT_EQ(fast.carried, plain.carried);
  }
}

TEST(HeatSimd, HasTheBitsOfTheReference) {
  using enum Edge;
  for (const heat::Box& box :
       {heat::Box{3, {5, 3, 4}, {walls, mirror, periodic}}, heat::Box{3, {2, 1, 3}, all_walls},
        heat::Box{3, {1, 1, 1}, {mirror, periodic, mirror}}, heat::Box{3, {37, 18, 9}},
        heat::Box{3, {16, 8, 70}, {mirror, mirror, walls}}, heat::Box{2, {7, 1, 1}, {mirror}},
        heat::Box{2, {9, 33, 1}, {periodic, walls}}}) {
    for (const int labels : {1, 2, 3, 200}) {
      HeatTrial serial(box, labels, 300);
      HeatTrial lanes = serial;
      reference::SimdWalk walk(lanes.rules());
      walk.set_labels(lanes.labels);
      std::vector<std::int64_t> odd;
      std::vector<std::int64_t> even;
      for (int i = 0; i < 300; ++i) (i % 2 == 0 ? even : odd).push_back(i);
      for (const auto& [first, count] : {std::pair{0, 1}, {1, 2}, {3, 147}, {150, 51}}) {
        serial.walk(first, count);
        for (const auto& walkers : {odd, even})
          walk.advance(walkers, first, count, lanes.positions, lanes.carried);
        ASSERT_EQ(lanes.positions, serial.positions);
        ASSERT_EQ(lanes.carried, serial.carried);
      }
    }
  }
}

TEST(HeatSimd, RefusesABoxPastItsIndex) {
  EXPECT_TRUE(reference::SimdWalk::fits({3, {2048, 2048, 1024}}));
  const Conduction large{{3, {2048, 2048, 1025}}, {{1, 1}}};
  EXPECT_THROW(reference::SimdWalk({large, 1, {}, 0}), std::invalid_argument);
}

TEST(HeatLibrary, GivesTheSameBitsWithAnyLoopAndThreads) {
  using reference::HeatLoop;
  heat::Body body = heated_body();
  body.box.sides = {64, 64, 40};
  const heat::Body periodic{{3, body.box.sides}, {{{{0, 1}}}, {{{0, 3}}}}};
  const Labels phases = laminate_in(body.box);
  const auto results = [&](HeatLoop loop, int count) {
    const Threads threads(count);
    const heat::Transient found = reference::heat_transient(
        phases, body, {.walkers = 50000, .steps = 32, .frames = 2, .bin = 8, .refresh = 8}, loop);
    const auto k = reference::heat_conductivity(phases, periodic, {20000, 160}, loop).k;
    EXPECT_TRUE(threads.found_parts());
    return std::tuple(found.temperatures, found.counts, found.mean_temperature.value, k[0][0].value,
                      k[1][2].error);
  };
  const auto expected = results(HeatLoop::serial, 1);
  EXPECT_EQ(results(HeatLoop::serial, 3), expected);
  EXPECT_EQ(results(HeatLoop::simd, 1), expected);
  EXPECT_EQ(results(HeatLoop::simd, 3), expected);
}

TEST(HeatLibrary, GivesALaminatesConductivity) {
  const heat::Body body{{3, {8, 4, 4}}, {{{{0, 1}}}, {{{0, 3}}}}};
  const auto k = reference::heat_conductivity(laminate_in(body.box), body).k;
  EXPECT_NEAR(k[0][0].value, 1.5, 5 * k[0][0].error);
  EXPECT_NEAR(k[1][1].value, 2, 5 * k[1][1].error);
  EXPECT_LT(k[0][0].error, 0.03);
  EXPECT_THROW(reference::heat_conductivity(Labels(3), body), std::invalid_argument);
}

TEST(HeatLibrary, GivesATransient) {
  const heat::Body body = heated_body();
  const Labels phases = laminate_in(body.box);
  const heat::TransientOptions options{.walkers = 1 << 14, .steps = 200};
  const Estimate mean = reference::heat_transient(phases, body, options).mean_temperature;
  EXPECT_NEAR(
      mean.value,
      heat::expected_transient(phases, heat::plan_transient(body, options)).mean_temperature,
      5 * mean.error);
}

TEST(HeatWalk, StartsInProportionToCapacity) {
  const Labels labels{0, 1, 2, 1, 0};
  std::vector<heat::Position> walkers(800);
  reference::scatter({2, {5, 1, 1}}, labels, std::array{1.0, 3.0, 0.0}, 1, walkers);
  std::array<int, 5> counts{};
  for (const heat::Position& walker : walkers) ++counts[walker[0]];
  for (int x = 0; x < 5; ++x) EXPECT_NEAR(counts[x], (std::array{100, 300, 0, 300, 100}[x]), 1);
}

}  // namespace
}  // namespace reprise::test
