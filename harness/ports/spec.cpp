#include "harness/ports/spec.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "harness/arrays/array_file.hpp"
#include "harness/ports/exchange.hpp"
#include "harness/support/errors.hpp"
#include "harness/support/json.hpp"

namespace reprise::harness {
namespace {

constexpr std::uintmax_t max_spec_bytes = 1 << 20;
constexpr std::size_t max_cases = 1000;
constexpr std::size_t max_axes = 8;
constexpr double max_size = 1e12;
constexpr std::size_t max_name_length = 60;

template <class Action>
auto within(const std::string& place, const Action& action) {
  try {
    return action();
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", place, error.what()));
  }
}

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

Extent read_extent(const Json& json, const Spec& spec) {
  static const std::regex form(R"(\s*([A-Za-z]\w*)\s*(?:([+-])\s*(\d{1,9}))?\s*)");
  const std::string text = scalar_text("shape", json).substr(0, 2 * max_name_length);
  std::smatch parts;
  if (!std::regex_match(text, parts, form)) {
    return {"", std::get<std::int64_t>(
                    parse_value(integer_parameter("shape", "", 1, max_size, ""), text))};
  }
  if (spec.sizes.empty())
    throw InputError(fmt::format("its shape has '{}', but there are no \"sizes\"", text));
  return {spec.sizes[index_of_name("size", parts.str(1), spec.sizes)],
          parts[2].matched ? std::stoll(parts.str(2) + parts.str(3)) : 0};
}

SpecArray read_common(const Fields& fields, const Spec& spec) {
  SpecArray array;
  if (fields.contains("dtype")) array.dtype = dtype_named(required_text(fields, "dtype"));
  for (const Json& extent :
       fields.contains("shape") ? as_list(fields.at("shape")) : Json::array()) {
    array.shape.push_back(read_extent(extent, spec));
  }
  if (array.shape.size() > max_axes) throw InputError("it has over 8 axes");
  if (array.dtype == DType::f16 || array.dtype == DType::bf16 || array.dtype == DType::boolean) {
    throw InputError("its dtype must be f32, f64, c64, c128 or an integer type");
  }
  read_choice(fields, "format", {"npy", "raw", "text"}, array.format);
  if (array.format == FileFormat::text && is_complex(array.dtype))
    throw InputError("text holds only real numbers");
  return array;
}

SpecArray read_input(const Json& json, const Spec& spec) {
  const Fields fields =
      fields_of(json, {"dtype", "shape", "format", "fill", "range", "file", "description"});
  SpecArray array = read_common(fields, spec);
  read_choice(fields, "fill", {"uniform", "signed", "normal", "wide", "zeros", "ones"}, array.fill);
  if (fields.contains("range")) {
    const Json& ends = fields.at("range");
    if (!ends.is_array() || ends.size() != 2 || !ends[0].is_number() || !ends[1].is_number() ||
        ends[0] > ends[1] || array.fill != Fill::uniform) {
      throw InputError("\"range\" must be [least, most], and is for the uniform fill");
    }
    array.range.emplace(ends[0], ends[1]);
  }
  if (!fields.contains("file")) return array;
  if (fields.contains("fill") || fields.contains("range"))
    throw InputError("it has a \"file\", so it takes no fill or range");
  array.file = spec.directory / required_text(fields, "file");
  if (format_of(*array.file) == FileFormat::npy) {
    const ArraySpec stored = ArrayFile(*array.file).spec();
    if (!fields.contains("dtype")) array.dtype = stored.dtype;
    for (const std::int64_t length : fields.contains("shape") ? Shape() : stored.shape)
      array.shape.push_back({"", length});
  } else if (!fields.contains("shape")) {
    throw InputError("a file that is not .npy needs a \"shape\"");
  }
  return array;
}

SpecArray read_output(const Json& json, const Spec& spec) {
  const Fields fields = fields_of(json, {"dtype", "shape", "format", "check", "operations",
                                         "digits", "tolerance", "margin", "description"});
  SpecArray array = read_common(fields, spec);
  if (is_integer(array.dtype)) array.check = SpecCheck::exact;
  read_choice(fields, "check", {"tolerance", "exact", "statistical", "histogram"}, array.check);
  array.operations = number(fields, "operations", 1, 1e18);
  array.tolerance = number(fields, "tolerance", 0, 1);
  if (const auto digits = number(fields, "digits", 2, 40)) array.digits = static_cast<int>(*digits);
  array.margin = number(fields, "margin", 1e-12, 1).value_or(array.margin);
  const bool estimated = array.estimated();
  if (estimated && is_complex(array.dtype)) throw InputError("a statistical output must be real");
  if (array.check != SpecCheck::tolerance &&
      (array.operations || array.tolerance || array.digits)) {
    throw InputError("operations, digits and tolerance are for the tolerance check");
  }
  if (!estimated && fields.contains("margin"))
    throw InputError("margin is for the statistical and histogram checks");
  return array;
}

// Lists go in step: case i takes each one's ith value.
void read_parameter(const std::string& name, const Json& json, bool is_size, Spec& spec) {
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
    parameter.min = 1;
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

}  // namespace

Specs specs_of(const std::map<std::string, SpecArray>& arrays, const Parameters& parameters) {
  Specs specs;
  for (const auto& [name, array] : arrays) {
    ArraySpec& spec = specs[name] = {array.dtype};
    for (const auto& [size, offset] : array.shape) {
      spec.shape.push_back(offset + (size.empty() ? 0 : parameters.integer(size)));
      if (spec.shape.back() < 1)
        throw InputError(
            fmt::format("an axis of '{}' would have {} elements", name, spec.shape.back()));
    }
  }
  return specs;
}

Spec read_spec(const Path& path) {
  const Json json = read_json(path, max_spec_bytes);
  return within(path.string(), [&] {
    const Fields fields = fields_of(json, {"name", "description", "reference", "port", "sizes",
                                           "parameters", "inputs", "outputs"});
    const auto text = [&](const char* key, const std::string& otherwise) {
      return fields.contains(key) ? required_text(fields, key) : otherwise;
    };
    Spec spec{.name = text("name", path.stem()),
              .reference = text("reference", ""),
              .port = text("port", ""),
              .directory = path.parent_path(),
              .cases = {{}}};
    if (spec.name.empty() || spec.name.find_first_of("/\n") != std::string::npos)
      throw InputError("\"name\" must be on one line, without '/'");
    for_entries(fields, "sizes", [&](const std::string& name, const Json& value) {
      read_parameter(name, value, true, spec);
    });
    for_entries(fields, "parameters", [&](const std::string& name, const Json& value) {
      read_parameter(name, value, false, spec);
    });
    for_entries(fields, "inputs", [&](const std::string& name, const Json& value) {
      spec.inputs[name] = read_input(value, spec);
    });
    for_entries(fields, "outputs", [&](const std::string& name, const Json& value) {
      spec.outputs[name] = read_output(value, spec);
      if (spec.inputs.contains(name) && spec.inputs[name].format != spec.outputs[name].format) {
        throw InputError("an input of this name has another format");
      }
    });
    if (spec.outputs.empty()) throw InputError("\"outputs\" must name one array or more");
    return spec;
  });
}

}  // namespace reprise::harness
