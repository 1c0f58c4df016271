#include "harness/runner/ports/spread.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "reference/support/splitmix.hpp"

namespace reprise::harness {
namespace {

using Complex = std::complex<double>;

// So far that the answer stands clear of the reference's own rounding, and so little that it is
// linear.
constexpr double step_roundoffs = 256;
constexpr double least_step_roundoffs = 4;
constexpr double wild_share = 0.01;
// Of the port's error and of what coarser inputs do, over so many elements or more.
constexpr double least_correlation = 0.8;
constexpr std::int64_t least_correlated = 64;

// Both parts of a complex number.
std::span<double> numbers_in(const Array& wide) {
  return {reinterpret_cast<double*>(wide.data()),
          static_cast<std::size_t>(wide.spec().bytes()) / sizeof(double)};
}

Array widened(const Array& array) {
  return array.converted(is_complex(array.spec().dtype) ? DType::c128 : DType::f64).clone();
}

Array changed(const Array& array, const std::function<double(double)>& change) {
  const Array wide = widened(array);
  for (double& number : numbers_in(wide)) number = std::isfinite(number) ? change(number) : number;
  return wide.converted(array.spec().dtype);
}

// Equal values move alike, as they would round alike. So a symmetric matrix stays so.
bool moves_outward(double value, int round) {
  return (SplitMix(round).bits(std::bit_cast<std::uint64_t>(std::abs(value))) & 1) != 0;
}

// Such as 0.5 or 3. It was not rounded, and may lie exactly on a threshold.
bool is_exact(double value, DType dtype) {
  constexpr std::uint64_t last_bits = (std::uint64_t{1} << 40) - 1;
  return !std::isfinite(value) ||
         (element_bytes(dtype) > 2 && (std::bit_cast<std::uint64_t>(value) & last_bits) == 0) ||
         (value == std::trunc(value) && std::abs(value) < 0x1p24);
}

// The two lie exactly opposite each other.
std::pair<Array, Array> moved_both_ways(const Array& array, double step, int round,
                                        bool exact_ones_too) {
  const Array outward = widened(changed(array, [&](double value) {
    return exact_ones_too || !is_exact(value, array.spec().dtype) ? value * (1 + step) : value;
  }));
  const Array one = widened(array);
  const Array other = one.clone();
  for (std::size_t i = 0; i < numbers_in(one).size(); ++i) {
    const double value = numbers_in(one)[i];
    const double shift = (numbers_in(outward)[i] - value) * (moves_outward(value, round) ? 1 : -1);
    if (!std::isfinite(shift)) continue;
    numbers_in(one)[i] += shift;
    numbers_in(other)[i] -= shift;
  }
  return {one.converted(array.spec().dtype), other.converted(array.spec().dtype)};
}

double finite_or_zero(double value) {
  return std::isfinite(value) ? value : 0;
}

double largest_in(const Array& array) {
  double largest = 0;
  for (std::int64_t i = 0; i < array.spec().count(); ++i)
    largest = std::max(largest, finite_or_zero(std::abs(array.at(i))));
  return largest;
}

// Chaotic runs cross here and there by chance, so each element takes on its neighbours' response.
std::vector<Response> blurred(std::vector<Response> responses, const Shape& shape) {
  constexpr std::int64_t reach = 4;
  constexpr std::int64_t most_quantities = 12;
  std::int64_t stride = std::ssize(responses);
  for (const std::int64_t side : shape) {
    stride /= side;
    if (side <= most_quantities && shape.size() > 1) continue;
    const std::vector<Response> before = responses;
    for (std::int64_t i = 0; i < std::ssize(before); ++i) {
      const std::int64_t index = i / stride % side;
      for (std::int64_t by = -std::min(reach, index); by <= std::min(reach, side - 1 - index);
           ++by) {
        const Response& other = before[i + by * stride];
        responses[i] = {std::max(responses[i].gain, other.gain),
                        std::max(responses[i].scatter, other.scatter)};
      }
    }
  }
  return responses;
}

}  // namespace

Spread::Spread(Arrays inputs, Values parameters, Arrays expected, DType precision, Rerun rerun)
    : inputs_(std::move(inputs)),
      parameters_(std::move(parameters)),
      expected_(std::move(expected)),
      precision_(precision),
      rerun_(std::move(rerun)),
      step_(roundoff_of(precision) *
            (element_bytes(precision) == 2 ? least_step_roundoffs : step_roundoffs)) {
  for (const auto& [name, array] : inputs_) {
    if (is_integer(array.spec().dtype)) continue;
    const Array wide = widened(array);
    if (!std::ranges::all_of(numbers_in(wide), [dtype = array.spec().dtype](double value) {
          return is_exact(value, dtype);
        }))
      movable_.push_back(name);
    step_ = std::max(step_, least_step_roundoffs * roundoff_of(array.spec().dtype));
    for (const double value : numbers_in(wide))
      largest_input_ = std::max(largest_input_, finite_or_zero(std::abs(value)));
  }
}

const Array* Spread::usable(const std::optional<Arrays>& outputs, const std::string& name) const {
  return outputs && outputs->at(name).spec() == expected_.at(name).spec() ? &outputs->at(name)
                                                                          : nullptr;
}

// One element in the middle of the largest input is set to that input's largest value, or to its
// least.
std::optional<double> Spread::fan(const std::string& output) {
  if (movable_.empty()) return std::nullopt;
  const std::string& name = *std::ranges::max_element(
      movable_, {}, [&](const std::string& input) { return inputs_.at(input).spec().count(); });
  const ArraySpec& spec = inputs_.at(name).spec();
  if (!probed_) {
    const Array wide = widened(inputs_.at(name));
    const std::span<double> numbers = numbers_in(wide);
    std::int64_t middle = 0;
    for (const std::int64_t side : spec.shape) middle = middle * side + side / 2;
    double& chosen = numbers[middle * (is_complex(spec.dtype) ? 2 : 1)];
    const auto [least, most] = std::ranges::minmax(numbers);
    chosen = most - least < 0.01 * std::abs(most)   ? 1.5 * chosen
             : most - chosen > 0.1 * (most - least) ? most
                                                    : least;
    Arrays inputs = inputs_;
    inputs.at(name) = wide.converted(spec.dtype);
    probed_ = rerun_(inputs, parameters_);
  }
  const Array* probed = usable(*probed_, output);
  if (probed == nullptr) return std::nullopt;
  const std::int64_t count = probed->spec().count();
  double touched = 0;
  for (std::int64_t i = 0; i < count; ++i)
    touched += std::abs(probed->at(i) - expected_.at(output).at(i)) > 0 ? 1 : 0;
  if (touched == 0) return spec.count() > count ? std::nullopt : std::optional(1.0);
  return touched * std::max(1.0, static_cast<double>(spec.count()) / static_cast<double>(count));
}

bool Spread::counts_steps(const std::string& parameter, const std::string& output) {
  if (!one_less_.contains(parameter)) {
    Values parameters = parameters_;
    --std::get<std::int64_t>(parameters.at(parameter));
    one_less_[parameter] = rerun_(inputs_, parameters);
  }
  const Array* other = usable(one_less_[parameter], output);
  if (other == nullptr) return true;
  double change = 0;
  for (std::int64_t i = 0; i < other->spec().count(); ++i)
    change = std::max(change, finite_or_zero(std::abs(other->at(i) - expected_.at(output).at(i))));
  return change > 0 && change < 0.25 * largest_in(expected_.at(output));
}

std::string Spread::coarser_precision(const std::string& output, const Array& got) {
  const Array& expected = expected_.at(output);
  if (movable_.empty() || got.spec() != expected.spec() || got.spec().count() < least_correlated)
    return "";
  const bool is_double = roundoff_of(precision_) == roundoff_of(DType::f64);
  using Kinds = std::vector<std::pair<int, const char*>>;
  for (const auto& [bits, name] :
       is_double ? Kinds{{24, "f32"}} : Kinds{{11, "tf32"}, {8, "bf16"}}) {
    if (std::ldexp(1, -bits) <= roundoff_of(precision_)) continue;
    if (!by_bits_.contains(bits)) {
      Arrays inputs = inputs_;
      for (const std::string& input : movable_) {
        inputs.at(input) = changed(inputs.at(input), [digits = bits](double value) {
          int exponent = 0;
          const double mantissa = std::frexp(value, &exponent);
          return std::ldexp(std::nearbyint(std::ldexp(mantissa, digits)), exponent - digits);
        });
      }
      by_bits_[bits] = rerun_(inputs, parameters_);
    }
    const Array* coarse = usable(by_bits_[bits], output);
    double overlap = 0;
    double of_port = 0;
    double of_coarse = 0;
    for (std::int64_t i = 0; coarse != nullptr && i < got.spec().count(); ++i) {
      const Complex error = got.at(i) - expected.at(i);
      const Complex change = coarse->at(i) - expected.at(i);
      overlap += finite_or_zero((std::conj(error) * change).real());
      of_port += finite_or_zero(std::norm(error));
      of_coarse += finite_or_zero(std::norm(change));
    }
    if (overlap > least_correlation * std::max(of_port, of_coarse)) {
      // Where errors grow until they fill the range, any two runs are somewhat alike.
      const double size = std::sqrt(of_coarse / static_cast<double>(got.spec().count()));
      if (size < std::ldexp(16 * largest_in(expected), -bits)) return name;
    }
    // The next kind would be further off still.
    if (of_port < of_coarse) break;
  }
  return "";
}

bool Spread::widen() {
  std::pair inputs{inputs_, inputs_};
  std::pair parameters{parameters_, parameters_};
  // Else a single input would give the same two runs in every round.
  const double step = step_ * (1 + rounds_ / 4.0);
  bool has_moved = false;
  for (const auto& [name, array] : inputs_) {
    if (is_integer(array.spec().dtype)) continue;
    std::tie(inputs.first.at(name), inputs.second.at(name)) =
        moved_both_ways(array, step, rounds_, movable_.empty());
    has_moved = true;
  }
  for (const auto& [name, value] : movable_.empty() ? parameters_ : Values()) {
    const auto* real = std::get_if<double>(&value);
    if (real == nullptr) continue;
    const double shift = *real * (moves_outward(*real, rounds_) ? step : -step);
    parameters.first.at(name) = *real + shift;
    parameters.second.at(name) = *real - shift;
  }
  if (!has_moved && parameters.first == parameters_) return false;
  ++rounds_;
  const std::optional<Arrays> one_way = rerun_(inputs.first, parameters.first);
  if (!one_way) return false;
  note(one_way, rerun_(inputs.second, parameters.second), step);
  return true;
}

// Exact inputs and parameters are moved only if nothing else can be. They may set a count, as a
// time step does, and then jump on one side. That is no rounding.
void Spread::note(const std::optional<Arrays>& one_way, const std::optional<Arrays>& other_way,
                  double step) {
  const bool are_exact = movable_.empty();
  runs_ += other_way ? 2 : 0;
  for (const auto& [name, expected] : expected_) {
    const Array* one = usable(one_way, name);
    const Array* other = usable(other_way, name);
    if (one == nullptr || other == nullptr) continue;
    std::vector<Response>& responses = responses_[name];
    responses.resize(expected.spec().count());
    for (std::int64_t i = 0; i < expected.spec().count(); ++i) {
      const Complex a = one->at(i) - expected.at(i);
      const Complex b = other->at(i) - expected.at(i);
      const double lesser = std::min(std::abs(a), std::abs(b));
      const double gain = (are_exact ? lesser : std::abs(a - b) / 2) / step;
      const double scatter = are_exact ? std::min(2 * lesser, std::abs(a + b)) : std::abs(a + b);
      responses[i] = {std::max(responses[i].gain, finite_or_zero(gain)),
                      std::max(responses[i].scatter, finite_or_zero(scatter))};
    }
    const auto wild = std::ranges::count_if(
        responses, [least = wild_share * largest_in(expected)](const Response& response) {
          return response.scatter > least;
        });
    if (wild >= 3 && 20 * wild >= std::ssize(responses))
      blurred_[name] = blurred(responses, expected.spec().shape);
  }
}

Measured Spread::of(const std::string& output) const {
  if (!responses_.contains(output)) return {[](std::int64_t /*position*/) { return Response(); }};
  return {[&responses = (is_chaotic(output) ? blurred_ : responses_).at(output)](
              std::int64_t position) { return responses[position]; },
          runs_, largest_input_};
}

}  // namespace reprise::harness
