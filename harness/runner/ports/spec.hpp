// A user's own problem, as a JSON file describes it. docs/specs.md has the format.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/core/agreement/accuracy.hpp"
#include "harness/core/support/files.hpp"
#include "harness/runner/ports/port.hpp"

namespace reprise::harness {

enum class Fill { uniform, signed_uniform, normal, wide, zeros, ones };
enum class SpecCheck { tolerance, exact, statistical, histogram };

struct SpecArray {
  DType dtype = DType::f64;
  bool is_typed = false;           // The spec says which.
  std::vector<std::string> shape;  // Expressions. An empty one is an unknown length.
  Layout layout;

  // Of an input.
  std::optional<Fill> fill;
  std::optional<std::pair<std::string, std::string>> range;
  std::optional<Path> file;
  Layout source;  // Of that file.

  // Of an output.
  SpecCheck check = SpecCheck::tolerance;
  std::optional<double> operations;
  std::optional<int> digits;
  Allowance allowance;
  std::optional<double> fill_value;  // NaN too, where most elements are missing.
  double margin = 0.01;
  bool is_constant = false;  // It is a result, though it is zero or the same in every case.

  bool estimated() const {
    return check == SpecCheck::statistical || check == SpecCheck::histogram;
  }
};

struct Spec {
  std::string name;
  std::optional<Port> reference;
  std::optional<Port> port;
  std::vector<Port> implementations;  // Of a study, with one for each point of a sweep.
  std::string claims;                 // As JSON. Empty: it has none.
  std::string build;                  // Commands, which start in `directory`.
  std::string make_inputs;
  std::string work;  // An expression, for a throughput. Empty: the elements of the largest array.
  std::string unit;
  Path directory;
  bool runs_in_outputs = false;
  std::vector<std::string> ignore;
  std::vector<Parameter> parameters;  // The sizes, and then the others.
  std::vector<std::string> sizes;
  std::vector<std::vector<Setting>> cases;  // The last has the parameters' defaults.
  std::map<std::string, SpecArray> inputs;
  std::map<std::string, SpecArray> outputs;
};

// Throws InputError, naming the file and the key.
Spec read_spec(const Path& path);

// Of a spec that holds only "name", "sizes" and "parameters". Throws InputError.
Spec spec_of_cases(std::string_view json);

// What the command line says of limits stands in place of what the file does.
void override_with(const Allowance& allowance, const std::vector<std::string>& ignore, Spec& spec);

// Both throw InputError.
std::pair<double, double> range_of(const SpecArray& input, const Values& values);
Specs specs_of(const std::map<std::string, SpecArray>& arrays, const Values& values);

}  // namespace reprise::harness
