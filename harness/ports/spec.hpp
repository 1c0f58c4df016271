// A user's own problem, as a JSON file describes it. docs/validating.md has the format.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/agreement/array_check.hpp"
#include "harness/support/files.hpp"
#include "harness/workload/workload.hpp"

namespace reprise::harness {

// A size plus a number. Without a size, the number alone.
struct Extent {
  std::string size;
  std::int64_t offset = 0;
};

enum class Fill { uniform, signed_uniform, normal, wide, zeros, ones };
enum class SpecCheck { tolerance, exact, statistical, histogram };

struct SpecArray {
  DType dtype = DType::f64;
  std::vector<Extent> shape;
  FileFormat format = FileFormat::npy;

  // Of an input.
  Fill fill = Fill::uniform;
  std::optional<std::pair<double, double>> range;
  std::optional<Path> file;

  // Of an output.
  SpecCheck check = SpecCheck::tolerance;
  std::optional<double> operations;
  std::optional<int> digits;
  std::optional<double> tolerance;
  double margin = 0.01;

  bool estimated() const {
    return check == SpecCheck::statistical || check == SpecCheck::histogram;
  }
};

struct Spec {
  std::string name;
  std::string reference;  // Commands, which start in `directory`. Either may be empty.
  std::string port;
  Path directory;
  std::vector<Parameter> parameters;  // The sizes, and then the others.
  std::vector<std::string> sizes;
  std::vector<std::vector<Setting>> cases;  // The last has the parameters' defaults.
  std::map<std::string, SpecArray> inputs;
  std::map<std::string, SpecArray> outputs;
};

// Throws InputError, naming the file and the key.
Spec read_spec(const Path& path);

Specs specs_of(const std::map<std::string, SpecArray>& arrays, const Parameters& parameters);

}  // namespace reprise::harness
