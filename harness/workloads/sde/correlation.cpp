#include "harness/workloads/sde/correlation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "reference/jit/evaluator.hpp"
#include "reference/sde/correlation.hpp"
#include "reference/sde/model.hpp"

namespace reprise::harness::sde_adapter {
namespace {

using formula_reader::split_list;

constexpr const char* parameter = "correlation";

std::vector<std::string> filled_parts(const std::string& text, const std::string& separators) {
  std::vector<std::string> parts = split_list(text, separators);
  std::erase(parts, "");
  return parts;
}

}  // namespace

NoiseCorrelation::NoiseCorrelation(const std::string& text, std::string noisy,
                                   const std::vector<std::string>& varying,
                                   formula_reader::Names& names)
    : variables_(std::move(noisy)) {
  if (variables_.size() < 2)
    throw InputError("correlation needs two variables with noise, as from noise_x and noise_v");
  const bool has_pairs = split_list(text, "=").size() > 1;
  for (const auto& [pair, entry] : has_pairs ? entries_of_pairs(text) : entries_of_matrix(text)) {
    entries_[pair] = names.read(parameter, entry, varying);
    for (const jit::Node& name : entries_[pair].free_names()) {
      if (std::ranges::count(varying, name.name) > 0)
        throw InputError(fmt::format("correlation must be constant, and cannot use {}", name.name));
    }
  }
}

// A pair's name is any text with its two letters: xv, x:v or ('x', 'v').
auto NoiseCorrelation::entries_of_pairs(const std::string& text) -> std::map<Pair, std::string> {
  std::map<Pair, std::string> entries;
  std::string named;
  for (const std::string& part : filled_parts(text, ",;\n")) {
    const std::vector<std::string> sides = split_list(part, "=");
    std::string letters = sides[0];
    std::erase_if(letters, [](unsigned char letter) { return std::isalnum(letter) == 0; });
    if (sides.size() != 2 || letters.size() != 2 || letters[0] == letters[1]) {
      throw InputError(fmt::format(
          "correlation needs pairs of two variables, such as xv=-0.7, not '{:.60}'", part));
    }
    if (letters.find_first_not_of(variables_) != std::string::npos) {
      throw InputError(
          fmt::format("correlation has the pair {}, but the variables with noise are {}", letters,
                      fmt::join(variables_, ", ")));
    }
    if (!entries.emplace(Pair(letters[0], letters[1]), sides[1]).second)
      throw InputError(fmt::format("correlation has the pair {} twice", letters));
    entries.emplace(Pair(letters[1], letters[0]), sides[1]);
    named += letters;
  }
  std::erase_if(variables_, [&](char letter) { return named.find(letter) == std::string::npos; });
  return entries;
}

auto NoiseCorrelation::entries_of_matrix(const std::string& text) const
    -> std::map<Pair, std::string> {
  const std::vector<std::string> cells = filled_parts(text, ",;:[]\n");
  const std::size_t size = variables_.size();
  if (cells.size() != 1 && cells.size() != size * size) {
    throw InputError(fmt::format(
        "correlation needs one number, pairs such as {0}{1}=-0.7, or a {2} x {2} matrix for the "
        "noises of {3}, with commas between its entries; '{4:.60}' has {5} entries",
        variables_[0], variables_[1], size, fmt::join(variables_, ", "), text, cells.size()));
  }
  std::map<Pair, std::string> entries;
  for (std::size_t i = 0; i < size * size; ++i) {
    const Pair pair(variables_[i / size], variables_[i % size]);
    if (cells.size() > 1 || pair.first != pair.second) entries[pair] = cells[i % cells.size()];
  }
  return entries;
}

Array NoiseCorrelation::after(const Array& constants, const formula_reader::Sweep& scan,
                              const formula_reader::Names& names) const {
  jit::Scope scope;
  for (const std::string& name : names.all()) scope.add_scalar(name);
  jit::Functions functions(scope);
  for (const char row : variables_) {
    for (const char column : variables_) {
      const auto entry = entries_.find({row, column});
      formula_reader::naming(parameter, [&] {
        functions.add(entry != entries_.end() ? entry->second
                                              : jit::parse(row == column ? "1" : "0"));
      });
    }
  }
  const jit::Program program = functions.program(jit::Precision::f64);
  jit::Evaluator<double> evaluator(program);
  const Array named = scan.table(names, names.all());

  const auto size = static_cast<int>(variables_.size());
  const std::int64_t width = constants.spec().shape[1];
  Array table({DType::f64, {scan.members(), width + sde::triangle_size(size)}});
  auto next = table.values<double>().begin();
  std::vector<double> matrix(program.results.size());
  for (std::int64_t member = 0; member < scan.members(); ++member) {
    evaluator.bind(named.values<double>().subspan(member * scope.scalars, scope.scalars));
    for (int i = 0; double& entry : matrix) entry = *evaluator.result(i++);
    next = std::copy_n(&constants.values<double>()[member * width], width, next);
    try {
      next = std::ranges::copy(sde::correlation_factor({matrix.data(), {size, size}}), next).out;
    } catch (const std::invalid_argument& error) {
      throw InputError(fmt::format(
          "correlation{}: {}", scan.empty() ? "" : fmt::format(" at point {} of the scan", member),
          error.what()));
    }
  }
  return table;
}

}  // namespace reprise::harness::sde_adapter
