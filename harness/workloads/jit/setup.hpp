// One case of jit: its formula, compiled for the types of its names, and their values.
#pragma once

#include <optional>

#include "harness/core/arrays/array_file.hpp"
#include "harness/core/workload/workload.hpp"
#include "reference/jit/compile.hpp"
#include "reference/jit/loops.hpp"

namespace reprise::harness::jit_adapter {

std::vector<Parameter> parameters();

class Setup {
 public:
  // Throws InputError.
  Setup(Parameters& parameters, std::uint64_t seed);

  const jit::Compiled& compiled() const { return compiled_; }
  const jit::Program& program() const { return compiled_.program; }
  jit::Sides sides() const { return program().sides_of(shape_); }
  // If the formula is an example's, with the types that its hand-written versions take.
  std::optional<jit::Example> example() const { return example_; }

  Specs input_specs() const;
  Arrays make_inputs() const;
  ArraySpec result_spec() const;
  jit::Data data(const Views& inputs) const;

 private:
  // A file, or else random numbers from `low` up to `high`.
  struct Source {
    std::string name;
    jit::ArrayType type;
    std::optional<ArrayFile> file;
    double low = 0;
    double high = 1;
  };

  void bind(const std::string& name, const std::string& value, bool is_file);
  void choose_shape(Parameters& parameters, const std::string& usual);
  jit::Precision choose_precision(Parameters& parameters) const;
  DType dtype_of(jit::ArrayType type) const;
  Array generate(const Source& source, std::uint64_t stream) const;

  std::uint64_t seed_;
  jit::Scope scope_;
  std::vector<Source> sources_;
  std::vector<double> scalars_;
  Shape shape_;
  jit::Compiled compiled_;
  std::optional<jit::Example> example_;
};

// Throws InputError if an integer, or their sum, leaves 64 bits.
void require_fitting_integers(const jit::Program& program, const jit::Data& data);
// `roundoff` is that of the evaluation. A port may add in any order, and in that precision.
Verdict judge_result(const Setup& setup, const Evidence& evidence, double roundoff);

std::unique_ptr<Runner> set_up_gpu(const Setup& setup, const std::string& implementation,
                                   bool times_start, const Bindings& bindings);
std::unique_ptr<Runner> set_up_cub(jit::Example example, const jit::Data& data, void* result,
                                   const Bindings& bindings);
bool cub_can_map();

}  // namespace reprise::harness::jit_adapter
