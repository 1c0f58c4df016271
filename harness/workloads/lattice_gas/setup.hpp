// One case of the lattice gas: its parameters and its arrays.
#pragma once

#include "formats/images/image_file.hpp"
#include "harness/core/workload/workload.hpp"
#include "reference/lattice_gas/measure.hpp"

namespace reprise::harness::lattice_gas_adapter {

std::vector<Parameter> parameters();

// One page of an image, divided into bright and dark.
struct Stencil {
  std::string name;
  ImageFile file;
  std::int64_t page = 0;
  std::optional<double> threshold;  // Unset: midway between its darkest and brightest.
};

struct Setup {
  // Throws InputError.
  Setup(Parameters& parameters, std::uint64_t seed);

  bool has_solids() const { return mask || is_channel; }
  // The step after which a frame is taken. Frame -1 is the end of the warm-up.
  std::int64_t step_of(std::int64_t frame) const {
    return warmup + (steps - warmup) * (frame + 1) / frames;
  }
  lattice_gas::State state_in(const Array& array, std::int64_t frame = 0) const {
    return {options.width, options.height,
            array.values<std::uint8_t>().data() + 2 * frame * options.sites()};
  }

  Specs input_specs() const;
  Specs output_specs() const;
  Arrays make_inputs() const;

  lattice_gas::Options options;
  std::string start;
  std::optional<Stencil> mask;
  std::optional<Stencil> colours;
  bool solid_is_bright;
  bool is_channel;
  double density;
  double fraction;
  double radius = 0;
  double speed;
  std::int64_t steps;
  std::int64_t warmup;
  std::int64_t frames;
  std::set<std::string> given;  // Of those three, the ones that the user set.
  int bin = 1;
};

// Advances `state` by some steps, and adds the particles that the force turned to *pushes.
using Steps = std::function<void(std::uint8_t* state, std::int64_t first, std::int64_t count,
                                 std::int64_t* pushes)>;

// Defined only in a build with CUDA.
Steps gpu_steps(const lattice_gas::Model& model, const std::uint8_t* solid,
                const std::string& implementation, const Bindings& bindings);

// Of the sum of |reds - blues| over the particles.
double separation_of(const lattice_gas::Totals& totals);
Review review_frames(const Setup& setup, const Specimen& specimen);
Verdict judge_frames(const Setup& setup, const Evidence& evidence);
// What --save writes beside the arrays.
std::map<std::string, std::string> files_of(const Setup& setup, const Arrays& inputs,
                                            const Arrays& outputs);

}  // namespace reprise::harness::lattice_gas_adapter
