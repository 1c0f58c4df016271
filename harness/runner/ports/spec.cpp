#include "harness/runner/ports/spec.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <regex>

#include "formats/containers.hpp"
#include "formats/line_filter.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/core/support/json.hpp"
#include "harness/core/support/within.hpp"
#include "harness/runner/ports/command.hpp"
#include "harness/runner/ports/exchange.hpp"
#include "harness/runner/ports/expression.hpp"
#include "harness/runner/ports/spec_code.hpp"

namespace reprise::harness {
namespace {

constexpr std::uintmax_t max_spec_bytes = 1 << 20;
constexpr std::size_t max_cases = 1000;
constexpr std::size_t max_axes = 8;
constexpr double max_size = 1e12;
constexpr std::size_t max_name_length = 60;

// Names become file names and Fortran variables.
void require_name(const std::string& name) {
  static const std::regex word("[A-Za-z][A-Za-z0-9_]*");
  if (name.size() > max_name_length || !std::regex_match(name, word)) {
    throw InputError("a name must be a letter, then up to 59 letters, digits and underscores");
  }
}

template <class Visit>
void for_entries(const Fields& fields, const std::string& key, const Visit& visit) {
  if (!fields.contains(key)) return;
  if (!fields.at(key).is_object())
    throw InputError(
        fmt::format("\"{}\" must be an object in {{ }}, with an entry for each name", key));
  for (const auto& entry : fields.at(key).items()) {
    within(fmt::format("{}.{:.60}", key, entry.key()), [&] {
      require_name(entry.key());
      visit(entry.key(), entry.value());
    });
  }
}

Json as_list(const Json& value) {
  return value.is_array() ? value : Json::array({value});
}

std::optional<double> number(const Fields& fields, const char* key, double min, double max) {
  if (!fields.contains(key)) return std::nullopt;
  return std::get<double>(
      parse_value(real_parameter(key, "", min, max, ""), required_text(fields, key)));
}

template <class Enum>
void read_choice(const Fields& fields, const char* key, const std::vector<std::string>& words,
                 Enum& value) {
  if (fields.contains(key))
    value = static_cast<Enum>(index_of_name(key, required_text(fields, key), words));
}

std::string read_extent(const Json& json) {
  const std::string text = json.is_null() ? "" : scalar_text("shape", json);
  return text == "?" || text == "*" || text == "-1" ? "" : text;
}

void read_format(const Fields& fields, Layout& layout) {
  using enum FileFormat;
  const std::vector<std::string> names{"npy",  "raw",    "text", "npz",
                                       "hdf5", "netcdf", "log",  "stdout"};
  if (fields.contains("format")) {
    const std::size_t choice = index_of_name("format", required_text(fields, "format"), names);
    layout.format = std::min(static_cast<FileFormat>(choice), verbatim);
    if (names[choice] == "stdout") layout.file = standard_output_file;
  }
  if (fields.contains("variable")) layout.variable = required_text(fields, "variable");
  if (fields.contains("order"))
    layout.is_column_major = is_column_major(required_text(fields, "order"));
}

SpecArray read_common(const Fields& fields) {
  SpecArray array{.is_typed = fields.contains("dtype")};
  if (array.is_typed) array.dtype = dtype_named(required_text(fields, "dtype"));
  for (const Json& extent : fields.contains("shape") ? as_list(fields.at("shape")) : Json::array())
    array.shape.push_back(read_extent(extent));
  if (array.shape.size() > max_axes) throw InputError("it has over 8 axes");
  read_format(fields, array.layout);
  if (array.layout.format == FileFormat::text && is_complex(array.dtype))
    throw InputError("text holds only real numbers");
  return array;
}

SpecArray read_input(const std::string& name, const Json& json, const Spec& spec) {
  const Fields fields = fields_of(json, {"dtype", "shape", "format", "order", "variable", "fill",
                                         "range", "file", "description"});
  SpecArray array = read_common(fields);
  if (array.layout.format == FileFormat::verbatim || std::ranges::count(array.shape, "") > 0)
    throw InputError("an input has a known shape; leave any other file to \"make_inputs\"");
  if (fields.contains("fill") || fields.contains("range"))
    read_choice(fields, "fill", {"uniform", "signed", "normal", "wide", "zeros", "ones"},
                array.fill.emplace());
  if (fields.contains("range")) {
    const Json& ends = fields.at("range");
    if (!ends.is_array() || ends.size() != 2 || array.fill != Fill::uniform)
      throw InputError("\"range\" must be [least, most], and is for the uniform fill");
    array.range.emplace(scalar_text("range", ends[0]), scalar_text("range", ends[1]));
  }
  if (!fields.contains("file")) return array;
  if (array.fill) throw InputError("it has a \"file\", so it takes no fill or range");
  array.file = spec.directory / required_text(fields, "file");
  array.source = array.layout;
  array.source.format = format_named(*array.file).value_or(FileFormat::raw);
  if (array.source.format != FileFormat::raw && array.source.format != FileFormat::text) {
    const ArraySpec stored = open_array(*array.file, name, {}, array.source).spec;
    if (!fields.contains("dtype")) array.dtype = stored.dtype;
    for (const std::int64_t length : fields.contains("shape") ? Shape() : stored.shape)
      array.shape.push_back(fmt::to_string(length));
  } else if (!fields.contains("shape")) {
    throw InputError("a raw or text file needs a \"shape\"");
  }
  return array;
}

void read_place_of_output(const Fields& fields, SpecArray& array) {
  Layout& layout = array.layout;
  if (fields.contains("file")) {
    const Path file = Path(required_text(fields, "file")).lexically_normal();
    if (!layout.file.empty() || !file.has_filename() || file.is_absolute() || *file.begin() == "..")
      throw InputError(
          "\"file\" must name a file within the folder of outputs, and stdout takes none");
    layout.file = file;
    if (!fields.contains("format")) layout.format = format_named(file).value_or(FileFormat::raw);
    if (!fields.contains("format") && layout.format == FileFormat::text)
      layout.format = FileFormat::verbatim;
  }
  if (layout.format != FileFormat::verbatim) return;
  if (fields.contains("shape") || array.estimated()) {
    layout.format = FileFormat::text;
  } else {
    array.shape = {""};
  }
}

SpecArray read_output(const Json& json) {
  const Fields fields =
      fields_of(json, {"dtype", "shape", "format", "order", "file", "variable", "check",
                       "operations", "digits", "tolerance", "rtol", "atol", "fill_value", "margin",
                       "constant", "description"});
  SpecArray array = read_common(fields);
  array.operations = number(fields, "operations", 1, 1e18);
  array.allowance = {number(fields, "tolerance", 0, 1), number(fields, "rtol", 0, 1),
                     number(fields, "atol", 0, 1e308)};
  if (array.allowance.tolerance && (array.allowance.rtol || array.allowance.atol))
    throw InputError("give tolerance, or else rtol and atol");
  if (is_integer(array.dtype) && !array.allowance.is_set()) array.check = SpecCheck::exact;
  read_choice(fields, "check", {"tolerance", "exact", "statistical", "histogram"}, array.check);
  read_place_of_output(fields, array);
  if (const auto digits = number(fields, "digits", 2, 40)) array.digits = static_cast<int>(*digits);
  if (fields.contains("fill_value")) {
    array.fill_value = printed_number(required_text(fields, "fill_value"));
    if (!array.fill_value) throw InputError(R"("fill_value" must be a number, or "nan")");
  }
  array.margin = number(fields, "margin", 1e-12, 1).value_or(array.margin);
  const bool estimated = array.estimated();
  if (estimated && (is_complex(array.dtype) || std::ranges::count(array.shape, "") > 0))
    throw InputError("a statistical output must be real, and of a known shape");
  if (array.check != SpecCheck::tolerance &&
      (array.operations || array.allowance.is_set() || array.digits))
    throw InputError("operations, digits, tolerance, rtol and atol are for the tolerance check");
  if (!estimated && fields.contains("margin"))
    throw InputError("margin is for the statistical and histogram checks");
  if (fields.contains("constant")) {
    if (!fields.at("constant").is_boolean()) throw InputError("\"constant\" must be true or false");
    array.is_constant = fields.at("constant");
  }
  return array;
}

// Lists go in step: case i takes each one's ith value.
void read_parameter(const std::string& name, const Json& json, std::optional<double> least_size,
                    Spec& spec) {
  const bool is_size = least_size.has_value();
  const Json values = as_list(json);
  const auto taken = [&](const std::string& other) { return same_name(name, other); };
  if (taken("seed") || taken("workload") || std::ranges::any_of(names_of(spec.parameters), taken))
    throw InputError("that name is taken");
  if (values.empty() || values.size() > max_cases) throw InputError("it needs 1 to 1000 values");
  if (values.size() > 1 && spec.cases.size() > 1 && values.size() != spec.cases.size()) {
    throw InputError(fmt::format("it has {} values, and an earlier list has {}", values.size(),
                                 spec.cases.size()));
  }
  const auto all = [&](bool (Json::*is)() const noexcept) {
    return std::all_of(values.begin(), values.end(), std::mem_fn(is));
  };
  Parameter parameter{.name = name,
                      .type = is_size || all(&Json::is_number_integer) ? ParameterType::integer
                              : all(&Json::is_number)                  ? ParameterType::real
                              : all(&Json::is_boolean)                 ? ParameterType::boolean
                                                                       : ParameterType::text,
                      .default_value = scalar_text(name, values.back())};
  if (is_size) {
    parameter.min = *least_size;
    parameter.max = max_size;
    spec.sizes.push_back(name);
  }
  spec.cases.resize(std::max(spec.cases.size(), values.size()), std::vector(spec.cases.front()));
  for (std::size_t i = 0; i < spec.cases.size(); ++i) {
    spec.cases[i].push_back({name, scalar_text(name, values[values.size() == 1 ? 0 : i])});
    parse_value(parameter, spec.cases[i].back().value);
  }
  spec.parameters.push_back(parameter);
}

void read_cases(const Fields& fields, double least_size, Spec& spec) {
  for_entries(fields, "sizes", [&](const std::string& name, const Json& value) {
    read_parameter(name, value, least_size, spec);
  });
  for_entries(fields, "parameters", [&](const std::string& name, const Json& value) {
    read_parameter(name, value, std::nullopt, spec);
  });
}

}  // namespace

Spec spec_of_cases(std::string_view json) {
  const Fields fields = fields_of(Json::parse(json), {"name", "sizes", "parameters"});
  Spec spec{.name = required_text(fields, "name"), .cases = {{}}};
  read_cases(fields, 0, spec);
  return spec;
}

void override_with(const Allowance& allowance, const std::vector<std::string>& ignore, Spec& spec) {
  spec.ignore.insert(spec.ignore.end(), ignore.begin(), ignore.end());
  for (auto& [name, output] : spec.outputs) {
    if (allowance.is_set() && output.check == SpecCheck::tolerance) output.allowance = allowance;
  }
}

std::pair<double, double> range_of(const SpecArray& input, const Values& values) {
  if (!input.range) return {0, input.dtype != DType::boolean && is_integer(input.dtype) ? 99 : 1};
  const Quotients quotients = is_integer(input.dtype) ? Quotients::whole : Quotients::real;
  const std::pair range(evaluate(input.range->first, values, quotients),
                        evaluate(input.range->second, values, quotients));
  if (range.first > range.second)
    throw InputError(
        fmt::format("its range would be from {} down to {}", range.first, range.second));
  return range;
}

Specs specs_of(const std::map<std::string, SpecArray>& arrays, const Values& values) {
  Specs specs;
  for (const auto& [name, array] : arrays) {
    ArraySpec& spec =
        specs[name] = {array.layout.format == FileFormat::verbatim ? DType::u8 : array.dtype};
    for (const std::string& extent : array.shape) {
      const double length = extent.empty() ? 1 : within("the shape of " + name, [&] {
        return evaluate(extent, values, Quotients::whole);
      });
      if (length < 1 || length > 1e18 || length != std::floor(length))
        throw InputError(fmt::format("an axis of '{}' would have {} elements", name, length));
      spec.shape.push_back(extent.empty() ? unknown_length : static_cast<std::int64_t>(length));
    }
  }
  return specs;
}

Spec read_spec(const Path& path) {
  const Json json = read_json(path, max_spec_bytes);
  return within(path.string(), [&] {
    const Fields fields =
        fields_of(json, {"name", "description", "reference", "port", "make_inputs", "run_in",
                         "ignore", "sizes", "parameters", "inputs", "outputs", "implementations",
                         "claims", "build", "time", "time_limit", "work", "unit"});
    const auto text = [&](const char* key, const std::string& otherwise) {
      return fields.contains(key) ? required_text(fields, key) : otherwise;
    };
    Spec spec{.name = text("name", path.stem()),
              .build = text("build", ""),
              .make_inputs = text("make_inputs", ""),
              .work = text("work", ""),
              .unit = text("unit", "elements"),
              .directory = path.parent_path(),
              .cases = {{}}};
    if (spec.name.empty() || spec.name.find_first_of("/\n") != std::string::npos)
      throw InputError("\"name\" must be on one line, without '/'");
    spec.runs_in_outputs =
        index_of_name("run_in", text("run_in", "here"), {"here", "outputs"}) == 1;
    for (const Json& pattern :
         fields.contains("ignore") ? as_list(fields.at("ignore")) : Json::array())
      spec.ignore.push_back(scalar_text("ignore", pattern));
    within("ignore", [&] { return LineFilter(spec.ignore); });
    read_cases(fields, 1, spec);
    for_entries(fields, "inputs", [&](const std::string& name, const Json& value) {
      spec.inputs[name] = read_input(name, value, spec);
    });
    for_entries(fields, "outputs", [&](const std::string& name, const Json& value) {
      spec.outputs[name] = read_output(value);
      if (spec.inputs.contains(name) &&
          (spec.inputs[name].layout.format != spec.outputs[name].layout.format ||
           !spec.outputs[name].layout.file.empty())) {
        throw InputError("an input of this name has another format or file");
      }
    });
    read_code(fields, spec);
    return spec;
  });
}

}  // namespace reprise::harness
