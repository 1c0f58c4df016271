#include "harness/workloads/jit/setup.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "harness/workloads/jit/names.hpp"
#include "reference/support/splitmix.hpp"

namespace reprise::harness::jit_adapter {
namespace {

using formula_reader::text_parameter;
using jit::Element;
using std::int64_t;

constexpr double max_elements = 0x1p40;

struct Preset {
  std::string name;
  std::string formula;
  std::string shape;
  std::vector<Setting> values;
};

// In the order of jit::Example.
const std::vector<Preset>& presets() {
  static const std::vector<Preset> all{
      {"reduction", "sum(-a*b - a/(1+b*b))", "2^20", {{"a", "random"}, {"b", "random"}}},
      {"map", "-a*b - a/(1+b*b)", "2^20", {{"a", "random"}, {"b", "random"}}},
      {"hotspot",
       "T + rate*(power + (T[-1,0] + T[1,0] - 2*T)*gy + (T[0,-1] + T[0,1] - 2*T)*gx + "
       "(ambient - T)*gz)",
       "1024,1024",
       {{"T", "random:320:345"},
        {"power", "random:0:0.01"},
        {"rate", "0.34"},
        {"gy", "0.1"},
        {"gx", "0.125"},
        {"ambient", "300"},
        {"gz", "0.002"}}},
      {"nn",
       "sqrt((latitude - y)^2 + (longitude - x)^2)",
       "2^20",
       {{"latitude", "random:-90:90"}, {"longitude", "random:0:360"}, {"y", "30"}, {"x", "90"}}},
      {"pathfinder",
       "wall + min(cost[-1], cost, cost[1])",
       "2^20",
       {{"wall", "integers:0:10"}, {"cost", "integers:0:1000"}}}};
  return all;
}

jit::ArrayType type_for(DType dtype) {
  if (!is_integer(dtype)) return {Element::real, is_complex(dtype) ? 2 : 1};
  if (dtype == DType::boolean) return {Element::boolean};
  return {element_bytes(dtype) < 4 || dtype == DType::i32 ? Element::i32 : Element::i64};
}

template <class Wanted>
Array as_integers(const Array& source, const std::string& name) {
  Array array({harness::dtype_of<Wanted>(), source.spec().shape});
  with_any_type(source.spec().dtype, [&]<class T>(T) {
    std::ranges::transform(source.values<T>(), array.values<Wanted>().begin(), [&](T value) {
      if constexpr (std::is_same_v<T, Boolean> && std::is_same_v<Wanted, Boolean>) {
        return Boolean{static_cast<std::uint8_t>(value.byte != 0)};
      } else if constexpr (std::is_integral_v<T> && std::is_integral_v<Wanted>) {
        if (!std::in_range<Wanted>(value))
          throw InputError(fmt::format("'{}' holds {}, which is past 2^63", name, value));
        return static_cast<Wanted>(value);
      } else {
        return Wanted{};
      }
    });
  });
  return array;
}

}  // namespace

std::vector<Parameter> parameters() {
  return {text_parameter("formula", "See docs/formulas.md. Unset: the example's"),
          choice_parameter("example", names_of(presets()),
                           "A formula with values for its names, and hand-written versions"),
          text_parameter(any_name,
                         "Each free name of the formula: a number, a .npy file, `random`, "
                         "`random:LOW:HIGH` or `integers:LOW:HIGH`"),
          text_parameter("shape", "Of random arrays, such as 2^20 or 512,512. Unset: the files'"),
          {.name = "dtype",
           .type = ParameterType::choice,
           .choices = {"f32", "f64"},
           .help = "Of all real numbers. Unset: the widest of the arrays; f32 for random ones"},
          choice_parameter("boundary", {"clamp", "periodic", "zero"}, "What lies past an edge"),
          {.name = "startup",
           .type = ParameterType::boolean,
           .default_value = "false",
           .help = "Also time a cold compile, the cache's hits, and a launch"}};
}

Setup::Setup(Parameters& parameters, std::uint64_t seed) : seed_(seed) {
  parameters.require_exclusive("formula", {"example"});
  const std::size_t chosen =
      index_of_name("example", parameters.text("example"), names_of(presets()));
  const Preset& preset = presets()[chosen];
  const bool is_preset = !parameters.has("formula");
  if (is_preset) {
    parameters.resolve("formula", preset.formula);
    for (const auto& [name, value] : preset.values) parameters.suggest(name, value);
  } else {
    parameters.resolve("example", {});
  }

  formula_reader::Names names(parameters);
  const jit::Formula formula = names.read("formula", parameters.text("formula"));
  names.require_all_used();
  for (const std::string& name : names.all()) {
    if (!parameters.free_names().contains(name) && !is_preset)
      throw InputError(fmt::format("formula uses '{}', which is a parameter; rename it", name));
    bind(name, names.text(name), parameters.is_file(name));
  }
  choose_shape(parameters, sources_.empty() ? "" : preset.shape);
  const jit::Precision precision = choose_precision(parameters);
  const auto boundary = static_cast<jit::Boundary>(
      index_of_name("boundary", parameters.text("boundary"), {"clamp", "periodic", "zero"}));
  compiled_ = formula_reader::naming("formula",
                                     [&] { return compile(formula, scope_, precision, boundary); });

  const auto example = static_cast<jit::Example>(chosen);
  const Element usual = example == jit::Example::pathfinder ? Element::i32 : Element::real;
  const auto is_usual = [&](const Setting& value) {
    const jit::Symbol& symbol = scope_.symbols.at(value.key);
    const bool is_array = value.value.starts_with("random") || value.value.starts_with("integers");
    return !symbol.is_complex && symbol.is_array == is_array &&
           (!is_array || scope_.arrays[symbol.index].element == usual);
  };
  if (is_preset && std::ranges::all_of(preset.values, is_usual) &&
      boundary == jit::Boundary::clamp &&
      (usual == Element::i32 || precision == jit::Precision::f32)) {
    example_ = example;
  }
}

void Setup::bind(const std::string& name, const std::string& value, bool is_file) {
  const std::vector<std::string> words = formula_reader::split_list(value, ":");
  const bool is_whole = same_name(words[0], "integers");
  Source source{name, {is_whole ? Element::i32 : Element::real}};
  std::optional<std::complex<double>> number;
  if (is_file) {
    source.type = type_for(source.file.emplace(value).spec().dtype);
    if (source.file->spec().count() == 0) throw InputError(fmt::format("'{}' is empty", value));
    if (source.file->spec().shape.empty()) number = source.file->read_finite().at(0);
  } else if (!is_whole && !same_name(words[0], "random")) {
    number = formula_reader::number_of(name, value);
  } else if (is_whole || words.size() > 1) {
    if (words.size() == 3) {
      source.low = formula_reader::real_of(name, words[1]);
      source.high = formula_reader::real_of(name, words[2]);
    }
    if (words.size() != 3 || !(source.low < source.high) ||
        std::max(-source.low, source.high) > (is_whole ? 0x1p31 : 1e30))
      throw InputError(fmt::format("{} needs {}:LOW:HIGH, with LOW below HIGH", name, words[0]));
  }
  if (number) {
    scope_.add_scalar(name, number->imag() != 0);
    scalars_.push_back(number->real());
    if (number->imag() != 0) scalars_.push_back(number->imag());
  } else {
    scope_.add_array(name, source.type);
    sources_.push_back(source);
  }
}

void Setup::choose_shape(Parameters& parameters, const std::string& usual) {
  const auto first =
      std::ranges::find_if(sources_, [](const Source& s) { return s.file.has_value(); });
  std::string owner = "shape";
  if (first != sources_.end() && !parameters.has("shape")) {
    shape_ = first->file->spec().shape;
    owner = first->name;
  } else if (parameters.has("shape") || !usual.empty()) {
    const Parameter side = integer_parameter("shape", "", 1, max_elements, "");
    double count = 1;
    for (const std::string& text : formula_reader::split_list(
             parameters.has("shape") ? parameters.text("shape") : usual, ",x")) {
      shape_.push_back(std::get<int64_t>(parse_value(side, text)));
      count *= static_cast<double>(shape_.back());
    }
    if (count > max_elements || shape_.size() > 8)
      throw InputError("shape has more than 2^40 elements, or more than 8 axes");
  }
  for (const Source& source : sources_) {
    if (source.file && source.file->spec().shape != shape_) {
      throw InputError(fmt::format("the arrays must have one shape, but {} is ({}) and {} is ({})",
                                   owner, fmt::join(shape_, ", "), source.name,
                                   fmt::join(source.file->spec().shape, ", ")));
    }
  }
  if (!shape_.empty()) parameters.resolve("shape", fmt::to_string(fmt::join(shape_, ",")));
  scope_.rank = static_cast<int>(shape_.size());
}

jit::Precision Setup::choose_precision(Parameters& parameters) const {
  double finest = 1;
  for (const Source& source : sources_) {
    if (source.type.element == Element::real)
      finest = std::min(finest, roundoff_of(source.file ? source.file->spec().dtype : DType::f32));
  }
  if (!parameters.has("dtype"))
    parameters.resolve("dtype", finest < 1 && finest >= roundoff_of(DType::f32) ? "f32" : "f64");
  return parameters.text("dtype") == "f32" ? jit::Precision::f32 : jit::Precision::f64;
}

DType Setup::dtype_of(jit::ArrayType type) const {
  const bool is_single = program().precision == jit::Precision::f32;
  if (type.parts == 2) return is_single ? DType::c64 : DType::c128;
  return std::array{DType::boolean, DType::i32, DType::i64,
                    is_single ? DType::f32 : DType::f64}[static_cast<int>(type.element)];
}

Specs Setup::input_specs() const {
  Specs specs;
  for (const Source& source : sources_) specs[source.name] = {dtype_of(source.type), shape_};
  return specs;
}

Array Setup::generate(const Source& source, std::uint64_t stream) const {
  const SplitMix random(SplitMix(seed_).bits(stream));
  Array array({dtype_of(source.type), shape_});
  with_type<std::int32_t, float, double>(array.spec().dtype, [&]<class T>(T) {
    for (std::uint64_t i = 0; T & element : array.values<T>()) {
      const double value = source.low + (source.high - source.low) * random.uniform(i++);
      element = static_cast<T>(std::is_integral_v<T> ? std::floor(value) : value);
    }
  });
  return array;
}

Arrays Setup::make_inputs() const {
  Arrays inputs;
  for (const Source& source : sources_) {
    const Array read = source.file ? source.file->read_finite() : generate(source, inputs.size());
    const DType wanted = dtype_of(source.type);
    inputs.emplace(source.name, wanted == DType::boolean ? as_integers<Boolean>(read, source.name)
                                : wanted == read.spec().dtype ? read
                                : wanted == DType::i32
                                    ? as_integers<std::int32_t>(read, source.name)
                                : wanted == DType::i64 ? as_integers<int64_t>(read, source.name)
                                                       : read.converted(wanted));
  }
  return inputs;
}

ArraySpec Setup::result_spec() const {
  ArraySpec spec{dtype_of({program().result, compiled_.is_complex ? 2 : 1}), shape_};
  if (program().reduction != jit::Reduction::none) {
    spec = {program().has_integer_total() ? DType::i64
            : compiled_.is_complex        ? DType::c128
                                          : DType::f64};
  }
  if (compiled_.is_dual) spec.shape.push_back(2);
  return spec;
}

jit::Data Setup::data(const Views& inputs) const {
  jit::Data data{.sides = sides(), .scalars = scalars_};
  for (const Source& source : sources_) data.arrays.push_back(inputs.at(source.name).data);
  return data;
}

}  // namespace reprise::harness::jit_adapter
