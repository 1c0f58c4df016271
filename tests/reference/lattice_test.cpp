#include <gtest/gtest.h>

#include <cmath>

#include "reference/lattice/exact.hpp"
#include "reference/lattice/stream.hpp"
#include "tests/support/oracles.hpp"

namespace reprise::test {
namespace {

using lattice::Lattice;

TEST(Philox, GivesItsPublishedVectors) {
  EXPECT_EQ(Philox(0, 0)({}), (Draw{0x5f6fb709, 0x0d893f64, 0x4f121f81, 0x4f730a48}));
  EXPECT_EQ(
      lattice::Stream(0x299f31d0a4093822).draw(0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344),
      (Draw{0x4dfccaba, 0x190a87f0, 0xc47362ba, 0xb6b5242a}));
}

TEST(Threshold, DoesNotWrapAtCertainty) {
  EXPECT_EQ(lattice::threshold_of(1), 0xffffffff);
  EXPECT_EQ(lattice::threshold_of(0.25), 1U << 30);
  EXPECT_EQ(lattice::threshold_of(0), 0);
}

TEST(ExactIsing, MatchesSixtyDigitValues) {
  for (const auto& entry : oracles("lattice", "thermodynamics")) {
    for (std::size_t i = 0; i < entry["beta"].size(); ++i) {
      SCOPED_TRACE(entry["dims"].dump() + entry["beta"][i].dump());
      const auto found = lattice::exact_ising(lattice_of(entry), entry["beta"][i]);
      EXPECT_NEAR(found.ln_z, entry["lnZ_per_site"][i], 1e-12);
      EXPECT_NEAR(found.energy, entry["energy_per_site"][i], 1e-11);
      EXPECT_NEAR(found.specific_heat, entry["specific_heat_per_site"][i], 1e-8);
    }
  }
}

TEST(ExactIsing, MatchesASumOverStatesOnTinyAndOddLattices) {
  for (const Lattice& lattice :
       {Lattice{2, 1, 1}, {2, 1, 5}, {2, 2, 2}, {2, 2, 3}, {2, 3, 3}, {2, 5, 3}, {2, 3, 4}}) {
    for (const double beta : {0.0, 1e-6, 0.2, 0.44, 3.0}) {
      const auto sites = static_cast<int>(lattice.sites());
      double z = 0;
      double mean = 0;
      for (int state = 0; state < 1 << sites; ++state) {
        const auto spin = [&](int x, int y) {
          return 1 - 2 * (state >> (x % lattice.lx + y % lattice.ly * lattice.lx) & 1);
        };
        double energy = 0;
        for (int y = 0; y < lattice.ly; ++y) {
          for (int x = 0; x < lattice.lx; ++x)
            energy -= spin(x, y) * (spin(x + 1, y) + spin(x, y + 1));
        }
        z += std::exp(-beta * energy);
        mean += energy * std::exp(-beta * energy);
      }
      const auto found = lattice::exact_ising(lattice, beta);
      EXPECT_NEAR(found.ln_z, std::log(z) / sites, 1e-12)
          << lattice.lx << " x " << lattice.ly << " at " << beta;
      EXPECT_NEAR(found.energy, mean / z / sites, 1e-10)
          << lattice.lx << " x " << lattice.ly << " at " << beta;
    }
  }
}

TEST(ExactIsing, CountsTheStatesOfEveryLevel) {
  for (const auto& entry : oracles("lattice", "densities")) {
    const Lattice lattice = lattice_of(entry);
    const std::vector<double> ln_g = lattice::exact_ln_g(lattice);
    for (std::size_t k = 0; k < entry["ln_g"].size(); ++k) {
      if (entry["ln_g"][k].is_null()) {
        EXPECT_EQ(ln_g[k], -INFINITY);
      } else {
        EXPECT_NEAR(ln_g[k], entry["ln_g"][k], 1e-7) << lattice.lx << ", level " << k;
      }
    }
    EXPECT_NEAR(lattice::thermodynamics_of(lattice, ln_g, 0.44).specific_heat,
                lattice::exact_ising(lattice, 0.44).specific_heat, 1e-7);
  }
}

}  // namespace
}  // namespace reprise::test
