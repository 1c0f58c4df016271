#include <gtest/gtest.h>

#include <numbers>
#include <numeric>
#include <tuple>

#include "reference/gpe/evolution.hpp"
#include "reference/support/splitmix.hpp"
#include "reference/support/threads.hpp"

namespace reprise::gpe {
namespace {

using Complex = std::complex<double>;
using reference::Condensate;
using std::numbers::pi;

Model cube(int points, double spacing) {
  return {
      .axes = {{{'x', points, spacing, 1}, {'y', points, spacing, 1}, {'z', points, spacing, 1}}},
      .time_step = 0.01,
      .cutoff = points * spacing / 2};
}

Model plane(char frozen, int points, double spacing) {
  const char second = frozen == 'z' ? 'y' : 'z';
  return {.axes = {{{frozen}, {'x', points, spacing, 1}, {second, points, spacing, 1}}},
          .time_step = 0.01,
          .frozen_width = 0.5};
}

template <class T>
std::vector<T> gaussian(const Model& model) {
  std::vector<T> psi(model.points());
  fill_gaussian(psi, model);
  const double norm = norm_of(psi, model);
  for (T& value : psi) value /= norm;
  return psi;
}

// The integral of Phi n for psi ~ exp(-x^2 / (2 s^2)), from the demagnetising factor along z.
double exact_dipolar_integral(const std::array<double, 3>& s) {
  const int pieces = 20000;
  double integral = 0;
  for (int i = 0; i < pieces; ++i) {  // With u = 1 / t^2 - 1.
    const double t = (i + 0.5) / pieces;
    const double u = 1 / (t * t) - 1;
    const double product = (u + s[0] * s[0]) * (u + s[1] * s[1]) * (u + s[2] * s[2]);
    integral += 2 / (t * t * t * pieces) / ((u + s[2] * s[2]) * std::sqrt(product));
  }
  const double volume = s[0] * s[1] * s[2];
  return 4 * pi / 3 * (3 * volume / 2 * integral - 1) / (std::pow(2 * pi, 1.5) * volume);
}

double dipolar_integral(const Model& model) {
  return Condensate<double>(model).integrals(gaussian<double>(model)).dipolar;
}

TEST(Gpe, ThreadsChangeNoBit) {
  for (const Model& model : {cube(52, 0.2), plane('y', 364, 0.04)}) {
    const auto evolved = [&](int count) {
      const Threads threads(count);
      std::vector<Complex> psi = gaussian<Complex>(model);
      const History history =
          reference::evolve_condensate(psi, {model, {{1, 1, 0}, {20, 4}, {20, 4}}});
      EXPECT_TRUE(threads.found_parts());
      return std::pair(psi, history.stages.back().printed.mu);
    };
    EXPECT_TRUE(evolved(3) == evolved(1));
  }
}

TEST(Gpe, ADistanceLeavesOutOnlyWhatBothLack) {
  const std::vector<double> expected{1, NAN, -4};
  const Distance near = distance_between(std::vector<double>{1, NAN, -3}, expected);
  EXPECT_EQ(std::tuple(near.error, near.position, near.largest, near.has_gaps),
            std::tuple(1.0, 2, 4.0, true));
  EXPECT_EQ(distance_between(std::vector<double>{NAN, NAN, -4}, expected).error, INFINITY);
  EXPECT_EQ(distance_between(std::vector<double>{1, 0, -4}, expected).error, INFINITY);
}

TEST(Gpe, TheWeightsIntegrateAParabolaExactly) {
  for (const int points : {8, 10, 34}) {
    const Axis axis{'x', points, 0.3};
    const auto primitive = [&](int i) {
      return std::pow(axis.position(i), 3) + std::pow(axis.position(i), 2) + axis.position(i);
    };
    double sum = 0;
    for (int i = 0; const double weight : axis.weights()) {
      const double x = axis.position(i++);
      sum += weight * (3 * x * x + 2 * x + 1);
    }
    EXPECT_NEAR(sum, primitive(points - 1) - primitive(0), 1e-12);
  }
}

TEST(Gpe, TheCouplingsGrowAreHeldAndChange) {
  const Schedule schedule{{4, 2, 3}, {8, 4}, {12, 2}};
  const std::vector<double> expected{0, 2, 4, 6, 8, 8, 8, 12, 12, 12};
  for (int step = 0; step <= 9; ++step) EXPECT_EQ(schedule.at(step).contact, expected[step]);
  EXPECT_EQ(schedule.at(1).dipolar, 1);
  EXPECT_EQ((Schedule{{0, 2, 3}, {8, 4}, {12, 2}}.at(0).contact), 8);
}

TEST(Gpe, TheKernelIsContinuousAtItsSpecialCases) {
  const Model model = cube(8, 0.25);  // A cutoff of 1.
  EXPECT_EQ(dipole_kernel(model, {0, 0, 0}), 0);
  EXPECT_NEAR(dipole_kernel(model, {0, 0, 0.03 - 1e-12}), dipole_kernel(model, {0, 0, 0.03}),
              1e-10);

  const double c = 4 * pi / 3 / (std::sqrt(2 * pi) * 0.5);
  const double k = 25 * std::numbers::sqrt2 / 0.5;
  for (const char frozen : {'z', 'y'}) {
    const auto along = [&](double q) { return dipole_kernel(plane(frozen, 8, 1), {0, 0, q}); };
    EXPECT_NEAR(along(0), frozen == 'z' ? 2 * c : -c, 1e-14);
    EXPECT_NEAR(along(k - 1e-9), along(k + 1e-9), 1e-11);
    EXPECT_NEAR(along(1e9), frozen == 'z' ? -c : 2 * c, 1e-12);
  }
}

// The density 2 + cos(k r + 1) has the field 2 K(0) + K(k) cos(k r + 1). The sides have each kind
// of prime factor, and fill the lanes of a vector or leave some over.
TEST(Gpe, EachWaveOfTheDensityIsMultipliedByTheKernel) {
  const SplitMix stream(5);
  std::uint64_t draw = 0;
  for (const auto [nx, ny, nz] : {std::array{8, 16, 32},
                                  {30, 14, 22},
                                  {74, 10, 62},
                                  {10, 82, 86},
                                  {1, 18, 8},
                                  {1, 64, 50},
                                  {1, 2018, 12},
                                  {1, 34, 2018}}) {
    const Model model{.axes = {{{nx == 1 ? 'y' : 'x', nx, 0.3}, {'y', ny, 0.2}, {'z', nz, 0.25}}},
                      .cutoff = 1.5,
                      .frozen_width = 0.5};
    reference::DipoleField dipoles(model);
    for (int trial = 0; trial < 4; ++trial) {
      std::array<std::int64_t, 3> periods{};
      std::array<double, 3> k{};
      for (int a = 0; a < 3; ++a) {
        const int points = model.axes[a].points;
        // The shortest wave and the constant are their own mirror images in a real spectrum.
        periods[a] = static_cast<std::int64_t>(stream.bits(draw++) % points) - points / 2;
        if (a == 2 && trial < 2) periods[a] = trial * points / 2;
        k[a] = 2 * pi * static_cast<double>(periods[a]) / model.axes[a].length();
      }
      std::vector<double> psi;
      std::vector<double> expected;
      for (std::int64_t p = 0; p < model.points(); ++p) {
        double phase = 1;
        for (int a = 0; a < 3; ++a) {
          const int points = model.axes[a].points;
          phase += 2 * pi * static_cast<double>(p / model.stride(a) * periods[a] % points) / points;
        }
        psi.push_back(std::sqrt(2 + std::cos(phase)));
        expected.push_back(2 * dipole_kernel(model, {}) +
                           dipole_kernel(model, k) * std::cos(phase));
      }
      EXPECT_LT(distance_between(dipoles.of(psi), expected).error, 1e-13)
          << nx << " x " << ny << " x " << nz;
    }
  }
}

TEST(Gpe, AGaussianHasItsExactDipolarEnergy) {
  Model model = cube(80, 0.2);
  EXPECT_NEAR(dipolar_integral(model), 0, 1e-12);
  model.axes[0].frequency = 0.8;
  model.axes[2].frequency = 1.6;
  const double exact = exact_dipolar_integral({1 / std::sqrt(0.8), 1, 1 / std::sqrt(1.6)});
  EXPECT_NEAR(dipolar_integral(model), exact, 1e-5 * exact);
}

// A plane has no cutoff, so its periodic images leave an error that falls as the box's cube.
TEST(Gpe, AFrozenGaussianHasTheSameDipolarEnergyAsInThreeDimensions) {
  for (const char frozen : {'z', 'y'}) {
    const double exact = exact_dipolar_integral(frozen == 'z' ? std::array{1.0, 1.0, 0.5}
                                                              : std::array{1.0, 0.5, 1.0});
    const double near = dipolar_integral(plane(frozen, 64, 0.3)) / exact - 1;
    const double far = dipolar_integral(plane(frozen, 128, 0.3)) / exact - 1;
    EXPECT_LT(std::abs(far), 1e-3);
    EXPECT_NEAR(near / far, 8, 0.5);
  }
}

// A sine that vanishes at the walls is an eigenvector of each sweep.
TEST(Gpe, AStandingWaveTurnsByCayleysAngleAlongEachAxis) {
  const Model model{
      .axes = {{{'x', 10, 0.2}, {'y', 14, 0.3}, {'z', 38, 0.25}}}, .time_step = 0.02, .cutoff = 1};
  const std::array modes{2, 5, 3};
  const auto angle = [&](int a) { return pi * modes[a] / (model.axes[a].points - 1); };
  std::vector<Complex> psi(model.points(), 1);
  Complex factor = 1;
  for (int a = 0; a < 3; ++a) {
    for (std::int64_t p = 0; p < model.points(); ++p)
      psi[p] *=
          std::sin(angle(a) * static_cast<double>(p / model.stride(a) % model.axes[a].points));
    const Complex turn(
        0, model.time_step * (1 - std::cos(angle(a))) / 2 / std::pow(model.axes[a].spacing, 2));
    factor *= (1.0 - turn) / (1.0 + turn);
  }
  std::vector<Complex> next = psi;
  Condensate<Complex>(model).step(next, {});
  for (std::int64_t p = 0; p < model.points(); ++p)
    ASSERT_LT(std::abs(next[p] - factor * psi[p]), 1e-14) << p;
}

TEST(Gpe, RealTimeKeepsTheAtomsOfAnyState) {
  const SplitMix stream(11);
  for (const Model& model : {cube(10, 0.4), plane('z', 34, 0.3), plane('y', 66, 0.2)}) {
    std::vector<Complex> psi(model.points());
    for (std::uint64_t draw = 0; Complex & value : psi) {
      value = {stream.uniform(draw) - 0.5, stream.uniform(draw + 1) - 0.5};
      draw += 2;
    }
    const auto atoms = [&] {
      return std::accumulate(psi.begin(), psi.end(), 0.0,
                             [](double sum, Complex value) { return sum + std::norm(value); });
    };
    Condensate<Complex> condensate(model);
    condensate.step(psi, {30, 9});  // It clears the walls.
    const double before = atoms();
    for (int step = 0; step < 20; ++step) condensate.step(psi, {30, 9});
    EXPECT_NEAR(atoms() / before, 1, 1e-13);
  }
}

TEST(Gpe, TheErrorIsOfFirstOrderInTime) {
  const auto after = [](int steps) {
    Model model = plane('y', 40, 0.3);
    model.time_step = 0.4 / steps;
    std::vector<Complex> psi = gaussian<Complex>(model);
    Condensate<Complex> condensate(model);
    for (int step = 0; step < steps; ++step) condensate.step(psi, {20, 4});
    return squares_of(psi, model)[0];
  };
  EXPECT_NEAR((after(40) - after(80)) / (after(80) - after(160)), 2, 0.05);
}

TEST(Gpe, OnlyTheFullGradientSeesAFlow) {
  const Model model = plane('z', 128, 0.1);
  std::vector<Complex> psi = gaussian<Complex>(model);
  for (std::int64_t p = 0; p < model.points(); ++p)
    psi[p] *= std::polar(1.0, 0.5 * model.axes[2].position(static_cast<int>(p % 128)));
  const Integrals integrals = Condensate<Complex>(model).integrals(psi);
  EXPECT_NEAR(energies_of(model, integrals, {}, Flow::left_out).energy, 1, 1e-4);
  EXPECT_NEAR(energies_of(model, integrals, {}, Flow::included).energy, 1.125, 1e-4);
}

TEST(Gpe, OneCallFindsTheOscillatorsGroundState) {
  const Protocol protocol{plane('z', 64, 0.2), {{0, 2000, 0}}, 1e-6, 100};
  Model wider = protocol.model;
  wider.axes[1].frequency = 0.5;
  std::vector<double> psi = gaussian<double>(wider);
  const History history = reference::evolve_condensate(psi, protocol);
  EXPECT_NEAR(history.stages.front().printed.energy, 1.125, 1e-3);
  EXPECT_NEAR(history.stages.back().printed.energy, 1, 1e-3);
  EXPECT_GT(history.converged_at, 0);
  EXPECT_EQ(history.squares.size(), 20);
  psi.pop_back();
  EXPECT_THROW(reference::evolve_condensate(psi, protocol), std::invalid_argument);
}

TEST(Gpe, EachSizeUsesItsOwnSpacing) {
  const Model model{.axes = {{{'x', 48, 0.4, 0.5}, {'y', 48, 0.25, 1}, {'z', 48, 0.15, 4}}}};
  const Squares squares = squares_of(gaussian<double>(model), model);
  for (int a = 0; a < 3; ++a) EXPECT_NEAR(squares[a], 0.5 / model.axes[a].frequency, 1e-9);
}

}  // namespace
}  // namespace reprise::gpe
