#include "harness/workloads/jit/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace reprise::harness::formula_reader {

double Sweep::Axis::at(std::int64_t member) const {
  const auto place = static_cast<double>(member / stride % count);
  return std::lerp(low, high, place / static_cast<double>(std::max<std::int64_t>(1, count - 1)));
}

Sweep::Sweep(const Parameters& parameters, std::string parameter)
    : parameter_(std::move(parameter)) {
  if (!parameters.has(parameter_)) return;
  for (const std::string& text : split_list(parameters.text(parameter_), ",;")) {
    const std::vector<std::string> parts = split_list(text, ":=");
    if (parts.size() != 4)
      throw InputError(fmt::format("{} needs NAME:LOW:HIGH:COUNT, not '{:.60}'", parameter_, text));
    if (parameters.given(parts[0]) || find(parts[0]) != nullptr)
      throw InputError(fmt::format("'{}' has a value, and is in {} too", parts[0], parameter_));
    const auto count = std::get<std::int64_t>(
        parse_value(integer_parameter(parameter_.c_str(), "", 1, max_members, ""), parts[3]));
    for (Axis& earlier : axes_) earlier.stride *= count;
    axes_.push_back(
        {parts[0], real_of(parameter_, parts[1]), real_of(parameter_, parts[2]), count});
    members_ *= count;
    if (members_ > max_members)
      throw InputError(fmt::format("{} has more than {} points", parameter_, max_members));
  }
}

const Sweep::Axis* Sweep::find(const std::string& name) const {
  const auto found = std::ranges::find(axes_, name, &Axis::name);
  return found == axes_.end() ? nullptr : &*found;
}

std::set<std::string> Sweep::names() const {
  std::set<std::string> names;
  for (const Axis& axis : axes_) names.insert(axis.name);
  return names;
}

Shape Sweep::shape(Shape rest) const {
  if (!empty()) rest.insert(rest.begin(), members_);
  return rest;
}

void Sweep::check(const Names& used, const std::vector<std::string>& names) const {
  for (const Axis& axis : axes_) {
    if (std::ranges::count(names, axis.name) == 0)
      throw InputError(fmt::format(
          "{} has '{:.64}', which no formula uses; only a name within a formula can vary",
          parameter_, axis.name));
  }
  for (const std::string& name : names) {
    if (find(name) == nullptr) real_of(name, used.text(name));
  }
}

Array Sweep::table(const Names& used, const std::vector<std::string>& names) const {
  Array table({DType::f64, {members_, std::ssize(names)}});
  const std::span<double> values = table.values<double>();
  for (std::size_t column = 0; column < names.size(); ++column) {
    const Axis* axis = find(names[column]);
    const double fixed = axis != nullptr ? 0 : real_of(names[column], used.text(names[column]));
    for (std::int64_t member = 0; member < members_; ++member)
      values[member * names.size() + column] = axis != nullptr ? axis->at(member) : fixed;
  }
  return table;
}

std::string Sweep::csv_header() const {
  std::string cells;
  for (const Axis& axis : axes_) cells += axis.name + ",";
  return cells;
}

std::string Sweep::csv_cells(std::int64_t member) const {
  std::string cells;
  for (const Axis& axis : axes_) cells += fmt::format("{:.12g},", axis.at(member));
  return cells;
}

double Sweep::lowest(const std::string& name, double otherwise) const {
  const Axis* axis = find(name);
  return axis == nullptr ? otherwise : std::min(axis->low, axis->high);
}

}  // namespace reprise::harness::formula_reader
