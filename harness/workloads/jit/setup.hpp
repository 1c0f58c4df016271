// One case of jit: its formula, compiled for the types of its names, and their values.
#pragma once

#include "harness/core/arrays/array_file.hpp"
#include "harness/core/workload/workload.hpp"
#include "reference/jit/compile.hpp"
#include "reference/jit/loops.hpp"

namespace reprise::harness::jit_adapter {

using jit::Example;

inline constexpr Output<> result{
    "result", "A reduction's is 64-bit. A dual one has a last axis of value and slope"};

struct Params : ParameterSet {
  using ParameterSet::ParameterSet;

  std::string formula =
      text(&formula, "formula", unset, "See docs/formulas.md. Unset: the example's");
  Example example = choice(&example, "example",
                           {{"reduction", Example::reduction},
                            {"map", Example::map},
                            {"hotspot", Example::hotspot},
                            {"nn", Example::nn},
                            {"pathfinder", Example::pathfinder}},
                           "A formula with values for its names, and hand-written versions");
  std::string free_name = text(&free_name, any_name, unset,
                               "Each free name of the formula: a number, a .npy file, `random`, "
                               "`random:LOW:HIGH` or `integers:LOW:HIGH`");
  std::string shape_text =
      text(&shape_text, "shape", unset,
           "Of random arrays, such as 2^20 or 512,512. Unset: the files'", {.is_list = true});
  jit::Precision precision =
      choice(&precision, "dtype", {{"f32", jit::Precision::f32}, {"f64", jit::Precision::f64}},
             "Of all real numbers. Unset: the widest of the arrays; f32 for random ones",
             {.usual = unset});
  jit::Boundary boundary = choice(&boundary, "boundary",
                                  {{"clamp", jit::Boundary::clamp},
                                   {"periodic", jit::Boundary::periodic},
                                   {"zero", jit::Boundary::zero}},
                                  "What lies past an edge");
  bool startup = flag(&startup, "startup", "false",
                      "Also time a cold compile, the cache's hits, and a launch");
};

struct Setup : Params {
  // Throws InputError.
  explicit Setup(const Request& request);
  void declare(Problem& problem) const;

  const jit::Program& program() const { return compiled.program; }
  jit::Sides sides() const { return program().sides_of(shape_); }
  DType dtype_of(jit::ArrayType type) const;
  jit::Data data(const Views& inputs) const;

  jit::Compiled compiled;

 private:
  // A file, or else random numbers from `low` up to `high`.
  struct Source {
    std::string name;
    jit::ArrayType type;
    std::optional<ArrayFile> file;
    double low = 0;
    double high = 1;
  };

  void bind(const std::string& name, const std::string& value);
  void choose_shape(const std::string& usual);
  Array make_input(const Source& source, std::uint64_t stream) const;
  std::string obstacle(const std::string& implementation) const;

  jit::Scope scope_;
  std::vector<Source> sources_;
  std::vector<double> scalars_;
  Shape shape_;
  bool is_example_ = false;  // With the types that its hand-written versions take.
};

void declare_checks(const Setup& setup, Problem& problem);

}  // namespace reprise::harness::jit_adapter
