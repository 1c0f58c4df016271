#include "formats/images/segmentation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/core/support/errors.hpp"

namespace reprise::harness {
namespace {

using std::int64_t;
using std::uint8_t;

// Calls visit(position, value) for the values of a real array.
template <class Visit>
void for_each_value(const Array& values, const Visit& visit) {
  const auto typed = [&]<class T>(T) {
    for (int64_t i = 0; const T value : values.values<T>()) visit(i++, static_cast<double>(value));
  };
  const DType dtype = values.spec().dtype;
  if (dtype == DType::u8 || dtype == DType::u16 || dtype == DType::f32)
    return with_type<uint8_t, std::uint16_t, float>(dtype, typed);
  for (int64_t i = 0, count = values.spec().count(); i < count; ++i) visit(i, values.at(i).real());
}

}  // namespace

Array by_threshold(const Array& values, const std::vector<double>& thresholds,
                   const std::string& name) {
  Array result({DType::u8, values.spec().shape});
  const std::span<uint8_t> indices = result.values<uint8_t>();
  double least = INFINITY;
  double most = -INFINITY;
  for_each_value(values, [&](int64_t i, double value) {
    indices[i] =
        static_cast<uint8_t>(std::ranges::upper_bound(thresholds, value) - thresholds.begin());
    least = std::min(least, value);
    most = std::max(most, value);
  });
  if (least >= thresholds.back() || most < thresholds.front()) {
    throw InputError(fmt::format("the threshold divides nothing: '{}' has values from {} to {}",
                                 name, least, most));
  }
  return result;
}

std::set<double> distinct_values(const Array& values, std::size_t most) {
  std::set<double> present;
  double last = NAN;
  for_each_value(values, [&](int64_t /*position*/, double value) {
    if (value != last && present.size() <= most) present.insert(last = value);
  });
  return present;
}

Array indices_in(const std::vector<double>& labels, const Array& values) {
  Array result({DType::u8, values.spec().shape});
  const std::span<uint8_t> indices = result.values<uint8_t>();
  for_each_value(values, [&](int64_t i, double value) {
    indices[i] = static_cast<uint8_t>(std::ranges::lower_bound(labels, value) - labels.begin());
  });
  return result;
}

}  // namespace reprise::harness
