#include "harness/runner/cases/sweep.hpp"

#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "harness/core/support/errors.hpp"
#include "harness/core/support/printed.hpp"

namespace reprise::harness {

Sweep parse_sweep(const std::string& text) {
  const auto [key, list] = parse_setting(text);
  Sweep sweep{key};
  for (const auto piece :
       std::views::split(list, list.find(';') != std::string::npos ? ';' : ',')) {
    const std::string value = boost::trim_copy(std::string(piece.begin(), piece.end()));
    if (!value.empty()) sweep.values.push_back(value);
  }
  return sweep;
}

std::vector<Case> sweep_points(const Case& base, const std::vector<Sweep>& sweeps,
                               const Workload& workload) {
  std::vector<Case> points{base};
  std::set<std::string> keys;
  for (const Sweep& sweep : sweeps) {
    if (sweep.values.empty())
      throw InputError(fmt::format("the sweep of {} has no value", sweep.key));
    if (points.size() * sweep.values.size() > max_cases)
      throw InputError(fmt::format("the sweep makes over {} cases", max_cases));
    const auto proper_key = [&](const Setting& setting) {
      return find_parameter(workload.parameters, setting).name;
    };
    const std::string key = proper_key({sweep.key, sweep.values.front()});
    if (!keys.insert(key).second) throw InputError(fmt::format("{} is swept twice", key));
    std::vector<Case> longer;
    std::set<std::string> names;
    for (const Case& point : points) {
      for (const std::string& value : sweep.values) {
        Case& task = longer.emplace_back(point);
        std::erase_if(task.settings,
                      [&](const Setting& setting) { return proper_key(setting) == key; });
        task.settings.push_back({key, value});
        // A name has no '/', and a file's must not depend on where the suite is.
        const std::string shown = printable(value.substr(value.rfind('/') + 1));
        task.name += fmt::format("{}{}={}{}", keys.size() == 1 ? '[' : ',', key, shown,
                                 &sweep == &sweeps.back() ? "]" : "");
        if (!names.insert(task.name).second)
          throw InputError(fmt::format("the sweep of {} has '{}' twice", key, shown));
      }
    }
    points = std::move(longer);
  }
  return points;
}

std::string without_point(const std::string& name) {
  return name.ends_with(']') && name.find('=') != std::string::npos ? name.substr(0, name.find('['))
                                                                    : name;
}

std::optional<double> setting_of(const std::string& name, const std::string& key) {
  const std::string start = fmt::format("{}[{}=", without_point(name), key);
  if (!name.starts_with(start)) return std::nullopt;
  return printed_number(name.substr(start.size(), name.size() - start.size() - 1));
}

}  // namespace reprise::harness
