#include "harness/runner/claims/peaks.hpp"

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "harness/core/support/errors.hpp"
#include "harness/core/support/installation.hpp"
#include "harness/core/support/json.hpp"
#include "harness/core/support/within.hpp"

namespace reprise::harness {
namespace {

using Models = std::vector<PublishedPeaks::Model>;

constexpr std::uintmax_t max_peaks_bytes = 1 << 20;

std::vector<std::string> model_words(const std::string& name) {
  const std::set<std::string> brands{"", "nvidia", "tesla", "geforce", "amd", "intel", "r", "tm"};
  std::vector<std::string> words;
  boost::split(words, boost::to_lower_copy(name), !boost::is_alnum());
  std::erase_if(words, [&](const std::string& word) { return brands.contains(word); });
  return words;
}

Models read_models(const Json& list, const std::vector<std::string>& peak_names) {
  std::vector<std::string> keys{"name", "source"};
  keys.insert(keys.end(), peak_names.begin(), peak_names.end());
  Models models;
  for (const Json& entry : list) {
    const Fields fields = fields_of(entry, keys);
    PublishedPeaks::Model model{required_text(fields, "name")};
    if (!fields.contains("source")) throw InputError(model.name + " has no \"source\"");
    for (const std::string& key : peak_names) {
      if (!fields.contains(key)) continue;
      const Json& peak = fields.at(key);
      if (!peak.is_number() || peak.get<double>() < 1)
        throw InputError(fmt::format("\"{}\" of {} must be a number from 1", key, model.name));
      model.peaks[key] = peak.get<double>();
    }
    models.push_back(model);
  }
  return models;
}

std::optional<double> peak_in(const Models& models, const std::string& name,
                              const std::string& resource) {
  for (const auto& [model, peaks] : models) {
    if (is_same_model(model, name) && peaks.contains(resource)) return peaks.at(resource);
  }
  return std::nullopt;
}

}  // namespace

std::optional<double> PublishedPeaks::of_gpu(const std::string& name,
                                             const std::string& resource) const {
  return peak_in(gpus, name, resource);
}

std::optional<double> PublishedPeaks::of_cpu(const std::string& name) const {
  return peak_in(cpus, name, cpu_peak_name);
}

PublishedPeaks read_published_peaks() {
  const Path path = datasets_folder() / "peaks.json";
  if (!std::filesystem::exists(path)) return {};
  const Json json = read_json(path, max_peaks_bytes);
  return within(path, [&] {
    Fields file = fields_of(json, {"description", "gpus", "cpus"});
    return PublishedPeaks{read_models(file["gpus"], gpu_peak_names),
                          read_models(file["cpus"], {cpu_peak_name})};
  });
}

bool is_same_model(const std::string& published, const std::string& device) {
  const std::set<std::string> other_chips{"ti", "super", "black", "laptop", "max", "mig", "ada"};
  const std::vector<std::string> model = model_words(published);
  const std::vector<std::string> name = model_words(device);
  const auto [end_of_model, rest] = std::ranges::mismatch(model, name);
  return !model.empty() && end_of_model == model.end() &&
         std::none_of(rest, name.end(),
                      [&](const auto& word) { return other_chips.contains(word); });
}

}  // namespace reprise::harness
