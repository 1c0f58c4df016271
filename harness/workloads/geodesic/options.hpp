// The settings of one case: the user's, over those that a scene declares.
#pragma once

#include <initializer_list>

#include "harness/core/workload/parameters.hpp"
#include "harness/workloads/geodesic/script.hpp"
#include "reference/geodesic/metrics.hpp"

namespace reprise::harness::geodesic_adapter {

const std::vector<Parameter>& parameters();
// `metric`, and then those of all metrics.
const std::vector<Parameter>& metric_parameters();
const std::vector<Parameter>& sphere_parameters();
// The names of those that only mode=image has.
std::vector<std::string> picture_parameters();
// Each with its default parameters.
std::vector<geodesic::Metric> all_metrics();
std::string name_of(const geodesic::Metric& metric);

// Whether setting one parameter makes an earlier value of another, or of itself, meaningless.
bool replaces(const std::string& changed, const std::string& name);

class Options : public Parameters {
 public:
  explicit Options(const Parameters& given) : Parameters(given) {}

  // Takes from a scene what the user has not set. Throws InputError, with the file and line.
  void declare(const Declaration& declaration);

  bool is_set(const std::string& name) const { return given(name) || origins_.contains(name); }

  // Otherwise throws InputError, with the line that declared the first of these, if any did.
  void require(bool holds, std::initializer_list<std::string> names,
               const std::string& message) const;

 private:
  void forget_what_is_replaced_by(const std::string& changed, const std::set<std::string>& kept);

  std::map<std::string, std::string> origins_;
};

// Warnings of what the user set in vain.
std::vector<std::string> idle_settings(const Options& options);

}  // namespace reprise::harness::geodesic_adapter
