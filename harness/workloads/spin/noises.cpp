#include "harness/workloads/spin/noises.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "harness/core/support/text.hpp"
#include "reference/jit/evaluator.hpp"
#include "reference/spin/ensemble.hpp"

namespace reprise::harness::spin_adapter {
namespace {

using spin::NoiseKind;

constexpr double largest_argument = 1e100;
constexpr double most_flips_in_a_step = 1000;

struct Spelling {
  std::string_view word;
  NoiseKind kind;
  std::size_t arguments;
  const char* usage;
};

constexpr std::array spellings{
    Spelling{"white", NoiseKind::white, 1, "white(S), with its spectral density"},
    Spelling{"ou", NoiseKind::ou, 2,
             "ou(SIGMA, TAU), with its standard deviation and its correlation time"},
    Spelling{"telegraph", NoiseKind::telegraph, 2,
             "telegraph(SIGMA, TAU), with its level and its correlation time"}};

// Null unless this calls a noise, and the formula defines no such function.
const Spelling* spelling_of(const jit::Node& node, const jit::Formula& formula) {
  if (node.kind != jit::Node::Kind::call ||
      std::ranges::count(formula.definitions, node.name, &jit::Definition::name) > 0)
    return nullptr;
  const auto* found = std::ranges::find_if(
      spellings, [&](const Spelling& each) { return same_name(each.word, node.name); });
  return found == spellings.end() ? nullptr : found;
}

bool calls_noise(const jit::Node& node, const jit::Formula& formula) {
  return spelling_of(node, formula) != nullptr ||
         std::ranges::any_of(node.children, [&](auto& one) { return calls_noise(one, formula); });
}

jit::Formula parsed_or_empty(const std::string& text) {
  try {
    return jit::parse(text);
  } catch (const jit::FormulaError&) {
    return {};  // Its fault is named where it is read as a formula or a number.
  }
}

}  // namespace

bool is_noise(const std::string& text) {
  const jit::Formula formula = parsed_or_empty(text);
  return spelling_of(formula.expression, formula) != nullptr;
}

void require_no_noise_within(const std::string& parameter, const std::string& text) {
  const jit::Formula formula = parsed_or_empty(text);
  const auto has_one = [&](const jit::Node& node) { return calls_noise(node, formula); };
  if (has_one(formula.expression) ||
      std::ranges::any_of(formula.definitions, has_one, &jit::Definition::body)) {
    throw InputError(
        parameter + " has a noise within a formula; give it a name, as in wz=50+b with b=ou(2, 1)");
  }
}

NamedNoise read_noise(const std::string& name, formula_reader::Names& names) {
  const jit::Formula formula = names.read(name, names.text(name), {"t"});
  const Spelling& spelling = *spelling_of(formula.expression, formula);
  if (formula.expression.children.size() != spelling.arguments)
    throw InputError(fmt::format("{} must be {}", name, spelling.usage));
  NamedNoise noise{name, spelling.kind};
  for (const jit::Node& argument : formula.expression.children)
    noise.arguments.push_back({formula.definitions, argument});
  return noise;
}

Array noise_table(const std::vector<NamedNoise>& noises, const std::vector<std::string>& fixed,
                  const Array& constants) {
  jit::Scope scope;
  for (const std::string& name : fixed) scope.add_scalar(name);
  const std::int64_t members = constants.spec().shape[0];
  Array table({DType::f64, {members, std::ssize(noises), 2}});
  for (std::size_t which = 0; which < noises.size(); ++which) {
    const auto& [name, kind, arguments] = noises[which];
    jit::Functions functions(scope);
    for (const jit::Formula& argument : arguments) {
      for (const jit::Node& used : argument.free_names()) {
        if (std::ranges::count(fixed, used.name) > 0) continue;
        throw InputError(fmt::format(
            "the noise {} is stationary, so it cannot depend on {}; multiply it by that instead",
            name, used.name));
      }
      formula_reader::naming(name, [&] { functions.add(argument); });
    }
    const jit::Program program = functions.program(jit::Precision::f64);
    jit::Evaluator<double> evaluator(program);
    for (std::int64_t member = 0; member < members; ++member) {
      evaluator.bind(constants.values<double>().subspan(member * fixed.size(), fixed.size()));
      evaluator.run({}, 1);
      const double size = *evaluator.result(0);
      const double time = kind == NoiseKind::white ? 1 : *evaluator.result(1);
      if (!(size >= 0 && size <= largest_argument))
        throw InputError(
            fmt::format("the noise {} needs a size from 0 to 1e100, not {:g}", name, size));
      if (!(time >= 1 / largest_argument && time <= largest_argument)) {
        throw InputError(fmt::format(
            "the noise {} needs a correlation time from 1e-100 to 1e100, not {:g}", name, time));
      }
      std::ranges::copy(std::array{size, time},
                        &table.values<double>()[2 * (member * noises.size() + which)]);
    }
  }
  return table;
}

void check_noises(const std::vector<std::string>& names, const spin::Model& model,
                  std::span<const spin::Noise> table) {
  const spin::Ensemble& ensemble = model.ensemble;
  if (const auto found = nonlinear_noises(model, ensemble.noises_of(NoiseKind::white))) {
    throw InputError(fmt::format(
        "{} is white, and has no finite value at an instant, so the field must be linear in it, "
        "with no other white noise as a factor; use ou(SIGMA, TAU)",
        names[std::countr_zero(found)]));
  }
  for (std::size_t i = 0; i < table.size(); ++i) {
    if (ensemble.noises[i % names.size()] == NoiseKind::telegraph &&
        model.step > 2 * table[i].time * most_flips_in_a_step) {
      throw InputError(fmt::format(
          "{} flips over {:g} times in a step; lower step, or use white(2*SIGMA^2*TAU), its limit",
          names[i % names.size()], most_flips_in_a_step));
    }
  }
}

}  // namespace reprise::harness::spin_adapter
