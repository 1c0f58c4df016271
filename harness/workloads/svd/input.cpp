#include "harness/workloads/svd/input.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <limits>

#include "harness/core/support/errors.hpp"
#include "harness/core/support/host.hpp"
#include "harness/workloads/svd/binding.hpp"
#include "reference/support/splitmix.hpp"

namespace reprise::harness::svd_adapter {
namespace {

const std::vector<std::string> families(svd::family_names.begin(), svd::family_names.end());
const std::vector<std::string> recipe_names{"family", "condition", "rank", "grading", "scale"};

Arrays with_sizes(const Array& a, const std::optional<Array>& sizes) {
  Arrays arrays{{"a", a}};
  if (sizes) arrays.emplace("sizes", *sizes);
  return arrays;
}

// The singular values must be able to be stored to full precision. |A|_F bounds the largest.
void require_range(const Array& a, DType dtype) {
  const svd::Shape shape = shape_of(a.spec());
  const std::int64_t size = std::int64_t{shape.rows} * shape.columns;
  with_scalar(dtype, [&]<class T>(T) {
    using Limits = std::numeric_limits<Real<T>>;
    for (std::int64_t matrix = 0; matrix < shape.batch; ++matrix) {
      long double squares = 0;
      for (std::int64_t i = 0; i < size; ++i)
        squares += std::norm(std::complex<long double>(a.at(matrix * size + i)));
      const long double norm = std::sqrt(squares);
      if (norm == 0 || (norm >= Limits::min() && norm <= Limits::max())) continue;
      throw InputError(fmt::format("matrix {} has the norm {:.3g}, which {} {}: rescale it", matrix,
                                   norm, norm > 1 ? "overflows" : "underflows", name_of(dtype)));
    }
  });
}

}  // namespace

std::vector<Parameter> input_parameters() {
  return {
      integer_parameter("batch", "100", 1, 1e9, "How many matrices to generate"),
      integer_parameter("m", "", 1, svd::max_long_side, "Rows. Unset: n"),
      integer_parameter("n", "32", 1, svd::max_long_side,
                        "Columns. The smaller of m and n is at most 1024"),
      {.name = "dtype",
       .type = ParameterType::choice,
       .default_value = "f64",
       .choices = {"f32", "f64", "c64", "c128"},
       .help = "The type to compute in. A file keeps its own unless this is set"},
      {.name = "family",
       .type = ParameterType::choice,
       .default_value = "random",
       .choices = families,
       .help = "The kind of matrix to generate"},
      {.name = "condition",
       .type = ParameterType::real,
       .default_value = "1e6",
       .min = 1,
       .help = "The condition number of the families arith to logrand"},
      integer_parameter("rank", "5", 1, svd::max_short_side, "The rank of repeated-columns"),
      integer_parameter("grading", "4", 0, 64, "Bits between the column scales of column-graded"),
      integer_parameter("scale", "0", -1000, 1000, "Generated elements are multiplied by 2^scale"),
      {.name = "ragged",
       .type = ParameterType::boolean,
       .default_value = "false",
       .help = "Give each matrix a random size, up to m x n"},
      {.name = "input",
       .type = ParameterType::file,
       .help = "Your own matrices: .npy of shape (batch, m, n) or (m, n), or Matrix Market"},
      {.name = "sizes",
       .type = ParameterType::file,
       .help =
           "For a ragged batch: .npy of shape (batch, 2), with each matrix's rows and columns"}};
}

Input::Input(Parameters& parameters, std::uint64_t seed)
    : recipe_{.family = static_cast<svd::Family>(
                  index_of_name("family", parameters.text("family"), families)),
              .seed = seed,
              .condition = parameters.real("condition"),
              .rank = static_cast<int>(parameters.integer("rank")),
              .grading = static_cast<int>(parameters.integer("grading")),
              .scale = static_cast<int>(parameters.integer("scale"))},
      random_sizes_(parameters.boolean("ragged")),
      spec_{dtype_named(parameters.text("dtype")),
            {parameters.integer("batch"), parameters.integer(parameters.has("m") ? "m" : "n"),
             parameters.integer("n")}} {
  if (parameters.has("input")) open(parameters);
  const auto [shorter, longer] = std::minmax(spec_.shape[1], spec_.shape[2]);
  if (shorter > svd::max_short_side || longer > svd::max_long_side) {
    throw InputError(fmt::format(
        "m x n is {} x {}, and the limits are 1024 for the smaller and 2^20 for the larger",
        spec_.shape[1], spec_.shape[2]));
  }
  const bool single = spec_.dtype == DType::f32 || spec_.dtype == DType::c64;
  if (single && std::abs(recipe_.scale) > 110) {
    throw InputError(
        fmt::format("parameter 'scale' must be from -110 to 110 for {}", name_of(spec_.dtype)));
  }
  parameters.resolve("batch", spec_.shape[0]);
  parameters.resolve("m", spec_.shape[1]);
  parameters.resolve("n", spec_.shape[2]);
  parameters.resolve("dtype", std::string(name_of(spec_.dtype)));

  if (!parameters.has("sizes")) return;
  const ArraySpec& stored = sizes_.emplace(parameters.text("sizes")).spec();
  if (stored.shape != Shape{spec_.shape[0], 2} || is_complex(stored.dtype)) {
    throw InputError(fmt::format("sizes must be integers of shape ({}, 2), and '{}' holds {}",
                                 spec_.shape[0], parameters.text("sizes"), stored.text()));
  }
  parameters.resolve("ragged", true);
}

void Input::open(Parameters& parameters) {
  parameters.require_exclusive("input", {"batch", "m", "n"});
  parameters.require_exclusive("input", recipe_names);
  for (const std::string& name : recipe_names) parameters.resolve(name, {});
  const std::string& path = parameters.text("input");
  const ArraySpec stored =
      MatrixMarketFile::recognises(path) ? market_.emplace(path).spec() : npy_.emplace(path).spec();
  if (stored.shape.size() < 2 || stored.shape.size() > 3 || stored.count() == 0) {
    throw InputError(
        fmt::format("'{}' holds {}, and svd needs shape (batch, m, n) or (m, n), not empty", path,
                    stored.text()));
  }
  spec_.shape = stored.shape;
  if (spec_.shape.size() == 2) spec_.shape.insert(spec_.shape.begin(), 1);
  if (!parameters.given("dtype")) {
    spec_.dtype = is_integer(stored.dtype) ? DType::f64 : std::max(stored.dtype, DType::f32);
  } else if (is_complex(stored.dtype) && !is_complex(spec_.dtype)) {
    throw InputError(fmt::format("'{}' is complex, so dtype must be c64 or c128", path));
  }
}

Specs Input::specs() const {
  Specs specs{{"a", spec_}};
  if (ragged()) specs["sizes"] = {DType::i32, {spec_.shape[0], 2}};
  return specs;
}

Array Input::load_sizes() const {
  Array sizes(specs().at("sizes"));
  const std::optional<Array> given = sizes_ ? std::optional(sizes_->read_finite()) : std::nullopt;
  const SplitMix stream(SplitMix(recipe_.seed).bits(0));
  for (std::int64_t i = 0; i < sizes.spec().count(); ++i) {
    const std::int64_t most = spec_.shape[1 + i % 2];
    const double size =
        given ? given->at(i).real() : static_cast<double>(1 + stream.bits(i) % most);
    if (size < 1 || size > static_cast<double>(most) || size != std::trunc(size)) {
      throw InputError(fmt::format("sizes{} is {}, and must be an integer from 1 to {}",
                                   sizes.spec().index_text(i), size, most));
    }
    sizes.values<std::int32_t>()[i] = static_cast<std::int32_t>(size);
  }
  return sizes;
}

Array Input::generate(const std::optional<Array>& sizes) const {
  Array a(spec_);
  if (sizes) std::memset(a.data(), 0, spec_.bytes());
  const svd::Shape shape = shape_of(spec_);
  with_scalar(spec_.dtype, [&]<class T>(T) {
    const svd::Batch<T> batch{.shape = shape,
                              .sizes = sizes ? sizes->values<std::int32_t>().data() : nullptr};
    const auto out = svd::row_major(a.values<T>().data(), shape.rows, shape.columns);
    parallel_for(shape.batch, [&](std::int64_t matrix) {
      const svd::Shape own = batch.shape_of(matrix);
      svd::generate(recipe_, out, matrix, own.rows, own.columns);
    });
  });
  return a;
}

Arrays Input::load() const {
  const std::optional<Array> sizes = ragged() ? std::optional(load_sizes()) : std::nullopt;
  if (generated()) return with_sizes(generate(sizes), sizes);
  const Array stored = (npy_ ? npy_->read_finite() : market_->read()).reshaped(spec_.shape);
  require_range(stored, spec_.dtype);
  return with_sizes(stored.converted(spec_.dtype), sizes);
}

}  // namespace reprise::harness::svd_adapter
