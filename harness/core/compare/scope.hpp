// The benchmarks that --filter and --removed name, by extended regular expressions.
#pragma once

#include <regex.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "harness/core/compare/results.hpp"

namespace reprise::harness {

// The first three throw InputError.
class Scope {
 public:
  void set_filter(const std::string& pattern);
  void add_removed(const std::string& pattern);
  // Leaves out what the filter does not keep. It must keep something.
  void apply(std::initializer_list<ResultFiles*> all) const;

  const std::optional<std::string>& filter() const { return filter_text_; }
  bool keeps(const std::string& name) const;
  // Whether the user accepts that it is not run.
  bool is_removed(const std::string& name) const;

 private:
  using Pattern = std::shared_ptr<const regex_t>;

  std::optional<std::string> filter_text_;
  Pattern filter_;
  std::vector<Pattern> removed_;
};

}  // namespace reprise::harness
