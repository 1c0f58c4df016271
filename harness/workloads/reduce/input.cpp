#include "harness/workloads/reduce/input.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <mutex>

#include "harness/core/support/errors.hpp"
#include "harness/core/support/host.hpp"
#include "harness/core/support/text.hpp"
#include "harness/workloads/reduce/variant.hpp"
#include "reference/reduce/exact_sum.hpp"

namespace reprise::harness::reduce_adapter {
namespace {

using reduce::Distribution;

// In the order of Distribution, and then one of our own.
const std::vector<std::string> distributions{"uniform", "signed", "constant", "normal", "wide"};
constexpr std::int64_t chunk = 1 << 20;

// Calls body(index, first, end) for each chunk, on all cores.
template <class Body>
void for_each_chunk(std::int64_t count, const Body& body) {
  parallel_for(count / chunk + 1, [&](std::int64_t index) {
    body(index, index * chunk, std::min(count, (index + 1) * chunk));
  });
}

// Fixed chunks, added in order, so that the figures do not depend on the number of cores.
template <class ValueAt>
Facts survey(std::int64_t count, const ValueAt& value_at) {
  struct Part {
    double magnitudes = 0;
    double squares = 0;
    double largest = 0;
  };
  std::vector<Part> parts(count / chunk + 1);
  reference::ExactSum total;
  std::mutex total_mutex;
  for_each_chunk(count, [&](std::int64_t index, std::int64_t first, std::int64_t end) {
    reference::ExactSum sum;
    Part part;
    for (std::int64_t i = first; i < end; ++i) {
      const double value = value_at(i);
      sum.add(value);
      part.magnitudes += std::abs(value);
      part.squares += value * value;
      part.largest = std::max(part.largest, std::abs(value));
    }
    parts[index] = part;
    const std::scoped_lock lock(total_mutex);
    total.merge(sum);
  });

  Facts facts{.count = count, .exact_sum = total.value(), .unrounded_sum = total.value()};
  double squares = 0;
  for (const Part& part : parts) {
    facts.magnitudes += part.magnitudes;
    facts.largest = std::max(facts.largest, part.largest);
    squares += part.squares;
  }
  facts.random_norm = std::sqrt(squares);
  return facts;
}

// The type that a file's values are summed in.
DType summed_type(const ArraySpec& stored, const Parameters& parameters) {
  const std::string& path = parameters.text("input");
  if (is_complex(stored.dtype)) {
    throw InputError(fmt::format("'{}' holds complex values ({}), and reduce sums real ones", path,
                                 name_of(stored.dtype)));
  }
  const DType dtype = is_integer(stored.dtype) ? DType::f64 : stored.dtype;
  if (parameters.given("dtype") && dtype_named(parameters.text("dtype")) != dtype) {
    throw InputError(fmt::format("dtype is {}, but '{}' holds {}, and a file keeps its own type",
                                 parameters.text("dtype"), path, name_of(stored.dtype)));
  }
  return dtype;
}

}  // namespace

std::vector<Parameter> input_parameters() {
  return {{.name = "n",
           .type = ParameterType::integer,
           .default_value = "2^24",
           .min = 0,
           .max = 0x1p40,
           .help = "How many values to generate"},
          {.name = "distribution",
           .type = ParameterType::choice,
           .default_value = "uniform",
           .choices = distributions,
           .help = "Values on [0, 1), on [-1, 1), all 0.01, standard normal, or wide: of either "
                   "sign, over 2^-12 to 2^12, with every digit in use"},
          {.name = "dtype",
           .type = ParameterType::choice,
           .default_value = "f16",
           .choices = {"f16", "bf16", "f32", "f64"},
           .help = "The type that generated values are rounded to, or that a raw file holds"},
          {.name = "input",
           .type = ParameterType::file,
           .help = "Your own values: .npy of any shape, or raw little-endian with dtype"}};
}

Input::Input(Parameters& parameters, std::uint64_t seed) : stream_(seed) {
  const DType dtype = dtype_named(parameters.text("dtype"));
  if (!parameters.has("input")) {
    wide_ = parameters.text("distribution") == "wide";
    if (!wide_)
      distribution_ = static_cast<Distribution>(
          index_of_name("distribution", parameters.text("distribution"), distributions));
    spec_ = {dtype, {parameters.integer("n")}};
    return;
  }
  parameters.require_exclusive("input", {"n", "distribution"});
  file_.emplace(parameters.text("input"),
                parameters.given("dtype") ? std::optional(dtype) : std::nullopt);
  spec_ = {summed_type(file_->spec(), parameters), file_->spec().shape};
  parameters.resolve("n", spec_.count());
  parameters.resolve("dtype", std::string(name_of(spec_.dtype)));
  parameters.resolve("distribution", {});
}

double Input::draw(std::int64_t i) const {
  if (!wide_) return reduce::draw(distribution_, stream_, i);
  const std::uint64_t bits = stream_.bits(i);
  return std::ldexp(static_cast<double>(bits >> 11) * 0x1p-52 - 1,
                    static_cast<int>((bits & 0x7ff) % 25) - 12);
}

Array Input::generate() const {
  Array array(spec_);
  with_value_type(spec_.dtype, [&]<class T>(T) {
    const std::span<T> values = array.values<T>();
    for_each_chunk(spec_.count(), [&](std::int64_t, std::int64_t first, std::int64_t end) {
      for (std::int64_t i = first; i < end; ++i) {
        if constexpr (std::is_same_v<T, double>) {
          values[i] = draw(i);
        } else {
          values[i] = round_to<T>(static_cast<float>(draw(i)));
        }
      }
    });
  });
  return array;
}

std::pair<Array, Facts> Input::load() const {
  const Array array = file_ ? file_->read_as_floating_point() : generate();
  Facts facts = with_value_type(spec_.dtype, [&]<class T>(T) {
    const auto values = array.values<const T>();
    return survey(spec_.count(), [values](std::int64_t i) { return widen(values[i]); });
  });
  if (!std::isfinite(facts.magnitudes)) {
    throw InputError("the input's magnitudes add up to more than FP64 holds: the sum may overflow");
  }
  facts.dtype = spec_.dtype;
  if (generated() && element_bytes(spec_.dtype) == 2) {
    const auto unrounded = [&](std::int64_t i) { return draw(i); };
    facts.unrounded_sum = survey(spec_.count(), unrounded).exact_sum;
  }
  const bool zero_mean = wide_ || distribution_ == Distribution::signed_uniform ||
                         distribution_ == Distribution::normal;
  if (!generated() || !zero_mean) facts.random_norm.reset();
  return {array, facts};
}

}  // namespace reprise::harness::reduce_adapter
