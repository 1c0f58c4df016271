// What is left of a kernel once its values are accounted for: costs, choices and repeats.
#pragma once

#include <list>
#include <map>
#include <string>
#include <vector>

#include "reference/kernel_cost/analysis/polynomial.hpp"

namespace reprise::kernel_cost {

// A limit on a loop's passes, in symbols of the launch. What is left of it falls by one in each
// pass.
struct Passes {
  bool logarithmic = false;  // bits(distance / stride). Otherwise max(0, ceil(distance / stride)).
  Polynomial distance;
  Polynomial stride = 1;

  bool operator==(const Passes&) const = default;
};

struct Cause {
  int site = 0;
  Metric metric = Metric::sectors;
  std::string text;
  std::int64_t each = 0;

  auto operator<=>(const Cause&) const = default;
};

struct Choice;
struct Repeat;

// Its parts add up.
struct CostTree {
  Costs fixed{};
  std::map<Cause, std::int64_t> causes;  // How often each adds to `fixed`.
  std::list<Choice> choices;
  std::list<Repeat> repeats;

  void charge(const Cause& cause) {
    fixed(cause.metric) += cause.each;
    if (cause.each > 0) ++causes[cause];
  }
  void absorb(CostTree&& other);
};

// The warp takes one of them.
struct Choice {
  std::vector<CostTree> arms;
};

// Each full pass costs both trees. The last pass ends at the test.
struct Repeat {
  int site = 0;
  std::vector<Passes> limits;  // Each holds. With none, the loop may never end.
  CostTree test;
  CostTree rest;
};

inline void CostTree::absorb(CostTree&& other) {
  for (const Metric metric : metrics) fixed(metric) += other.fixed(metric);
  for (const auto& [cause, count] : other.causes) causes[cause] += count;
  choices.splice(choices.end(), std::move(other.choices));
  repeats.splice(repeats.end(), std::move(other.repeats));
}

}  // namespace reprise::kernel_cost
