// One case of the lattice gas: its parameters and its arrays.
#pragma once

#include "harness/workloads/common/images.hpp"
#include "harness/workloads/common/lattice.hpp"
#include "reference/lattice_gas/frames.hpp"
#include "reference/lattice_gas/start.hpp"

namespace reprise::harness::lattice_gas_adapter {

using lattice_gas::Rule;
using lattice_gas::Start;
using std::int64_t;

inline constexpr double max_side = 1 << 24;

inline constexpr Input<std::uint8_t> first_state{
    "start", "A plane of red bytes and one of blue. Bit i moves at 60 i degrees; bit 6 rests"};
inline constexpr Input<std::uint8_t> solid_sites{"solid",
                                                 "1 on a solid site. Only with a mask or walls"};
inline constexpr Output<std::uint8_t> states{"frames",
                                             "The states, as start is. The last is the final one"};
inline constexpr Output<int64_t> pushes{
    "pushes", "The particles that the force turned in the warm-up, and before each frame"};

struct Params : ParameterSet {
  using ParameterSet::ParameterSet;

  std::string dims = text(&dims, "dims", unset,
                          "Columns and rows. The rows must be even. Unset: 128,128, or an image's",
                          {.is_list = true});
  Rule rule = choice(&rule, "rule", {{"immiscible", Rule::classes}, {"fhp1", Rule::fhp1}},
                     "fhp1 has one colour and six channels");
  double density = number(&density, "density", "0.7", {0.001, 0.999}, "Particles for each channel");
  Start start = choice(
      &start, "start",
      {{"mixture", Start::mixture},
       {"separated", Start::separated},
       {"drop", Start::drop},
       {"slug", Start::slug},
       {"single", Start::single},
       {"wave", Start::wave}},
      "Unset: mixture, or single for fhp1. separated repeats a 256 x 256 mixture after 1000 steps",
      {.usual = unset});
  double fraction = number(&fraction, "fraction", "0.5", {0, 1},
                           "The red share of a mixture, or of the width for a slug");
  std::optional<double> radius = number(&radius, "radius", unset, {1, max_side},
                                        "Of the red drop. Unset: a seventh of the width");
  double speed = number(&speed, "speed", "0.1", {0.001, 0.3},
                        "The amplitude of the wave, whose y velocity is a sine of x");
  std::optional<std::string> colours =
      file(&colours, "colours", "An image to start from: red where it is bright");
  std::optional<std::string> mask = file(&mask, "mask", "A picture or a scan of the solid");
  std::optional<double> threshold =
      number(&threshold, "threshold", unset, {-1e30, 1e30},
             "The mask is bright from this value up. Unset: its middle");
  bool solid_is_bright = choice(&solid_is_bright, "solid", {{"bright", true}, {"dark", false}},
                                "Which of the mask's pixels are solid");
  int64_t slice = number(&slice, "slice", unset, {0, max_side},
                         "The page of a 3D scan, from 0. Unset: the middle one");
  double scale = number(&scale, "scale", "1", {0.001, 1000}, "Lattice spacings for each pixel");
  bool is_channel = choice(&is_channel, "walls", {{"none", false}, {"channel", true}},
                           "channel makes the first and last rows solid");
  int wetting = number(&wetting, "wetting", "0", {-lattice_gas::channels, lattice_gas::channels},
                       "The solid's colour: 7 draws red to it most");
  int range =
      number(&range, "range", "1", {1, lattice_gas::max_range}, "Of the colour field, in sites");
  std::string weights =
      text(&weights, "weights", unset, "Of each distance in the field: whole numbers. Unset: all 1",
           {.is_list = true});
  double temperature = number(&temperature, "temperature", "0", {0, lattice_gas::max_temperature},
                              "Above 0, an outcome has the weight exp(q.F / temperature)");
  double force = number(&force, "force", "0", {0, 1},
                        "The chance, at each site and step, that a particle turns from -x to +x");
  int64_t steps = number(&steps, "steps", "500", {1, 0x1p32}, "In all");
  int64_t warmup = number(&warmup, "warmup", "0", {0, 0x1p32}, "Steps before the frames begin");
  int64_t frames = number(&frames, "frames", "1", {1, 100000},
                          "States kept, evenly spaced. Observables are averaged over them");
  std::optional<int> bin =
      number(&bin, "bin", unset, {1, max_side},
             "Sites along a cell of the saved fields. Unset: for 256 cells across, or 4");
  ImageParams image{request()};
};

struct Setup : Params {
  // Throws InputError.
  explicit Setup(const Request& request) : Params(request), model(read_options(request.seed)) {}
  void declare(Problem& problem) const;

  bool has_solids() const { return mask || is_channel; }
  lattice_gas::Schedule schedule() const { return {steps, warmup, frames}; }
  lattice_gas::Marks solid_in(const auto& inputs) const {
    if (!has_solids()) return {};
    return {solid_sites(inputs), {model.height, model.width}};
  }
  lattice_gas::Recording recording_in(const auto& outputs) const {
    return {schedule(), {states(outputs), {frames, 2, model.height, model.width}}, pushes(outputs)};
  }

  // read_options opens these, so they come before the model.
  std::optional<ImageFile> mask_file;
  std::optional<ImageFile> colours_file;
  lattice_gas::Model model;

 private:
  lattice_gas::Options read_options(std::uint64_t seed);
};

// Runs the gas, by either library's LatticeGas.
std::unique_ptr<Runner> make_gas(const Setup& setup, const Bindings& bindings,
                                 lattice_gas::Advance advance);

void judge_frames(const Setup& setup, const Evidence& run, Verdict& verdict);
Review review_frames(const Setup& setup, const Specimen& specimen);
Problem::Files files_of(const Setup& setup, const Arrays& inputs, const Arrays& outputs);

}  // namespace reprise::harness::lattice_gas_adapter
