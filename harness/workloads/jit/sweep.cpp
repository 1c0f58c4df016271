#include "harness/workloads/jit/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace reprise::harness::formula_reader {

Sweep::Sweep(const ParameterSet& parameters, const std::string& member)
    : parameter_(parameters.key_of(member)) {
  if (!parameters.has(member)) return;
  for (const std::string& text : split_list(member, ",;")) {
    const std::vector<std::string> parts = split_list(text, ":=");
    if (parts.size() != 4)
      throw InputError(fmt::format("{} needs NAME:LOW:HIGH:COUNT, not '{:.60}'", parameter_, text));
    if (parameters.by_name().given(parts[0]) || find(parts[0]) != nullptr)
      throw InputError(fmt::format("'{}' has a value, and is in {} too", parts[0], parameter_));
    const auto count = std::get<std::int64_t>(
        parse_value(integer_parameter(parameter_.c_str(), "", 1, max_members, ""), parts[3]));
    const double low = real_of(parameter_, parts[1]);
    add(parts[0], low, real_of(parameter_, parts[2]), count);
    if (members() > max_members)
      throw InputError(fmt::format("{} has more than {} points", parameter_, max_members));
  }
}

void Sweep::check(const Names& used, const std::vector<std::string>& names) const {
  for (const Axis& axis : axes()) {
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
  Array table({DType::f64, {members(), std::ssize(names)}});
  const std::span<double> values = table.values<double>();
  for (std::size_t column = 0; column < names.size(); ++column) {
    const Axis* axis = find(names[column]);
    const double fixed = axis != nullptr ? 0 : real_of(names[column], used.text(names[column]));
    for (std::int64_t member = 0; member < members(); ++member)
      values[member * names.size() + column] = axis != nullptr ? axis->at(member) : fixed;
  }
  return table;
}

std::string Sweep::csv_header() const {
  std::string cells;
  for (const Axis& axis : axes()) cells += axis.name + ",";
  return cells;
}

std::string Sweep::csv_cells(std::int64_t member) const {
  std::string cells;
  for (const Axis& axis : axes()) cells += fmt::format("{:.12g},", axis.at(member));
  return cells;
}

}  // namespace reprise::harness::formula_reader
