// A grid of values for some of a formula's names. Each point of it is a member.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "harness/core/arrays/array.hpp"
#include "harness/workloads/jit/names.hpp"

namespace reprise::harness::formula_reader {

class Sweep {
 public:
  static constexpr std::int64_t max_members = 1 << 22;

  // From "NAME:LOW:HIGH:COUNT", or several of those with commas between. Throws InputError.
  Sweep(const Parameters& parameters, std::string parameter);

  bool empty() const { return axes_.empty(); }
  std::int64_t members() const { return members_; }
  std::set<std::string> names() const;
  // `rest`, after an axis for the members if there is a sweep.
  Shape shape(Shape rest) const;

  // Throws InputError if a swept name is in no formula, or another's value is no real number.
  void check(const Names& used, const std::vector<std::string>& names) const;
  // (members, names). The last swept name changes fastest.
  Array table(const Names& used, const std::vector<std::string>& names) const;
  // The swept names, or a member's values of them, each with a comma after it.
  std::string csv_header() const;
  std::string csv_cells(std::int64_t member) const;
  double lowest(const std::string& name, double otherwise) const;

 private:
  struct Axis {
    std::string name;
    double low = 0;
    double high = 0;
    std::int64_t count = 1;
    std::int64_t stride = 1;

    double at(std::int64_t member) const;
  };

  const Axis* find(const std::string& name) const;

  std::string parameter_;
  std::vector<Axis> axes_;
  std::int64_t members_ = 1;
};

}  // namespace reprise::harness::formula_reader
