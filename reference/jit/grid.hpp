// A grid of values for some of a formula's names. Each point of it is a member of a sweep.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace reprise::jit {

class Grid {
 public:
  // Evenly spaced values, with both ends.
  struct Axis {
    std::string name;
    double low = 0;
    double high = 0;
    std::int64_t count = 1;
    std::int64_t stride = 1;  // In members.

    double at(std::int64_t member) const {
      const auto place = static_cast<double>(member / stride % count);
      return std::lerp(low, high,
                       place / static_cast<double>(std::max<std::int64_t>(1, count - 1)));
    }
  };

  // The last one that is added changes fastest.
  void add(const std::string& name, double low, double high, std::int64_t count) {
    for (Axis& earlier : axes_) earlier.stride *= count;
    axes_.push_back({name, low, high, count});
  }

  const std::vector<Axis>& axes() const { return axes_; }
  bool empty() const { return axes_.empty(); }
  std::int64_t members() const { return empty() ? 1 : axes_[0].count * axes_[0].stride; }

  // Null if that name does not vary.
  const Axis* find(const std::string& name) const {
    const auto found = std::ranges::find(axes_, name, &Axis::name);
    return found == axes_.end() ? nullptr : &*found;
  }
  std::set<std::string> names() const {
    std::set<std::string> names;
    for (const Axis& axis : axes_) names.insert(axis.name);
    return names;
  }
  double lowest(const std::string& name, double otherwise) const {
    const Axis* axis = find(name);
    return axis == nullptr ? otherwise : std::min(axis->low, axis->high);
  }
  // `rest`, after an axis for the members if anything varies.
  std::vector<std::int64_t> shape(std::vector<std::int64_t> rest) const {
    if (!empty()) rest.insert(rest.begin(), members());
    return rest;
  }

 private:
  std::vector<Axis> axes_;
};

}  // namespace reprise::jit
