#include "reference/sde/rewrite.hpp"

#include <fmt/format.h>

#include <cmath>

namespace reprise::sde {
namespace {

using jit::Id;
using jit::Op;
using Ids = std::vector<Id>;

// A path may cross a boundary and come back within a step. Moving the boundary nearer by
// -zeta(1/2) / sqrt(2 pi) kicks of the noise makes up for that, and leaves a bias of the order of
// dt and not of its root. This is Siegmund's correction.
constexpr double overshoot = 0.5825971579390107;
constexpr double largest_finite = 1e38;  // In FP32 too.

// Makes a program from the results of others.
class Composer {
 public:
  explicit Composer(const jit::Program& like) : program_(like) {
    for (int i = 0; i < like.scalars; ++i)
      scalars.push_back(builder_.add({.op = Op::scalar, .source = i}));
  }

  Id real(double number) { return builder_.constant(number, jit::Type::real); }
  template <class... Operands>
  Id operator()(Op op, Operands... operands) {
    return builder_.apply(op, {operands...});
  }
  // `otherwise` may be NaN there.
  Id zero_if(Id condition, Id otherwise) {
    return (*this)(Op::select, condition, real(0), otherwise);
  }

  Ids results(const jit::Program& program, const Ids& arguments) {
    Ids renamed;
    for (jit::Instruction step : program.code) {
      for (Id& operand : step.operands) operand = renamed[operand];
      renamed.push_back(step.op == Op::scalar ? arguments[step.source] : builder_.add(step));
    }
    Ids found = program.results;
    for (Id& id : found) id = renamed[id];
    return found;
  }

  jit::Program finish(Ids results) {
    program_.code = builder_.code();
    program_.results = std::move(results);
    program_.prune();
    if (std::ssize(program_.code) > jit::max_instructions) {
      throw jit::FormulaError(1, fmt::format("together with the equations, it has over {} steps",
                                             jit::max_instructions));
    }
    return program_;
  }

  Ids scalars;

 private:
  jit::Program program_;
  jit::Builder builder_;
};

// A value for some of the variables.
using Terms = std::map<int, Id>;

// The product with the factor L of the correlations, or with its transpose. It leaves the terms of
// independent variables as they are.
Terms times_factor(Composer& make, const System& system, const Terms& terms, bool is_transposed) {
  Terms product = terms;
  for (const int k : system.correlated) product.erase(k);
  for (int row = 0; row < std::ssize(system.correlated); ++row) {
    for (int column = 0; column <= row; ++column) {
      const auto from = terms.find(system.correlated[is_transposed ? row : column]);
      if (from == terms.end()) continue;
      const Id weight =
          make.scalars[system.drive_scalar() + 1 + system.factor_constant(row, column)];
      const Id term = make(Op::multiply, weight, from->second);
      const auto [sum, is_new] =
          product.emplace(system.correlated[is_transposed ? column : row], term);
      if (!is_new) sum->second = make(Op::add, sum->second, term);
    }
  }
  return product;
}

// Whether a path has met a condition, at the solver's state.
struct Watch {
  Id met(const jit::Node& node) {
    const auto is = [&](std::string_view name) {
      return node.kind == jit::Node::Kind::operation && node.name.starts_with(name);
    };
    if (is("and") || is("or")) {
      const Id first = met(node.children[0]);
      return make(is("or") ? Op::logical_or : Op::logical_and, first, met(node.children[1]));
    }
    if (!is("less") && !is("greater")) {
      throw jit::FormulaError(node.column,
                              "it must be a comparison with <, <=, > or >=, such as x > 1, or "
                              "several with && or || between");
    }
    jit::Node gap = node;
    gap.name = "subtract";
    if (is("less")) std::swap(gap.children[0], gap.children[1]);
    return is_past({condition.definitions, gap},
                   node.name.ends_with("equal") ? Op::less_equal : Op::less);
  }

  // The gap is positive beyond the boundary. It is also taken at a state that is moved towards
  // that, in the way that the noise is most likely to go there.
  Id is_past(const jit::Formula& gap, Op beyond) {
    const auto at = [&](const Ids& state, const std::optional<std::string>& by = {}) {
      jit::Functions function(scope);
      function.add(gap, by);
      return make.results(function.program(system.drift.precision), state)[0];
    };
    const Id is_there = make(beyond, make.real(0), at(make.scalars));
    const Ids b = make.results(system.noise, make.scalars);
    Terms kicks;  // To the gap, from each variable's noise.
    for (const jit::Node& name : gap.free_names()) {
      const int k = scope.symbols.at(name.name).index;
      if (k < system.variables && system.is_noisy(k))
        kicks[k] = make(Op::multiply, b[k], at(make.scalars, name.name));
    }
    if (kicks.empty()) return is_there;

    const Terms independent = times_factor(make, system, kicks, true);
    Id squares = make.real(0);
    for (const auto& [k, kick] : independent)
      squares = make(Op::add, squares, make(Op::multiply, kick, kick));
    const Id reach = make.real(overshoot * std::sqrt(system.dt));
    Ids moved = make.scalars;
    for (const auto& [k, kick] : times_factor(make, system, independent, false)) {
      const Id share = make(Op::divide, kick, make(Op::sqrt, squares));
      moved[k] =
          make(Op::add, moved[k], make(Op::multiply, make(Op::multiply, reach, b[k]), share));
    }
    const Id is_near = make(Op::logical_and, make(Op::less, make.real(0), squares),
                            make(Op::less, make.real(0), at(moved)));
    return make(Op::logical_or, is_there, is_near);
  }

  const System& system;
  const jit::Formula& condition;
  const jit::Scope& scope;
  Composer make{system.drift};
};

}  // namespace

jit::Program ito_drift(const System& system, const jit::Program& noise) {
  // Where a square root is 0, it has no slope. Others need no guard, which would count as a jump.
  const bool has_root = std::ranges::any_of(noise.code, [](const jit::Instruction& step) {
    return step.op == Op::sqrt || step.op == Op::pow || step.op == Op::hypot;
  });
  Composer make(system.drift);
  Ids f = make.results(system.drift, make.scalars);
  const Ids b = make.results(noise, make.scalars);
  for (std::size_t k = 0; k < f.size(); ++k) {
    Id product = make(Op::multiply, b[k], b[f.size() + k]);
    if (has_root) product = make.zero_if(make(Op::equal, b[k], make.real(0)), product);
    f[k] = make(Op::add, f[k], make(Op::multiply, make.real(0.5), product));
  }
  for (std::size_t slope = 2 * f.size(); const int k : system.correlated) {
    Terms others;
    for (const int j : system.correlated) {
      if (j == k) continue;
      const Id product = make(Op::multiply, b[j], b[slope++]);
      // b_k may be 0 and have a slope along y_j, so here it is the lack of one that is tested.
      const Id is_finite = make(Op::less, make(Op::abs, product), make.real(largest_finite));
      others[j] = has_root ? make(Op::select, is_finite, product, make.real(0)) : product;
    }
    const Id sum =
        times_factor(make, system, times_factor(make, system, others, true), false).at(k);
    f[k] = make(Op::add, f[k], make(Op::multiply, make.real(0.5), sum));
  }
  return make.finish(f);
}

System stopped_when(System system, const jit::Formula& condition, const jit::Scope& scope) {
  Watch watch{system, condition, scope};
  Composer& make = watch.make;
  const int clock = system.variables - 1;
  // A clock that has begun to run keeps the path stopped, though the boundary may move on.
  const Id is_late = make(Op::less, make.real(0), make.scalars[clock]);
  const Id is_stopped = make(Op::logical_or, is_late, watch.met(condition.expression));
  Ids f = make.results(system.drift, make.scalars);
  Ids b = make.results(system.noise, make.scalars);
  for (int k = 0; k < clock; ++k) {
    f[k] = make.zero_if(is_stopped, f[k]);
    b[k] = make.zero_if(is_stopped, b[k]);
  }
  f[clock] = make(Op::select, is_stopped, make.real(1), make.real(0));
  system.drift = make.finish(f);
  system.noise = make.finish(b);
  system.has_clock = true;
  system.is_damped = false;
  return system;
}

}  // namespace reprise::sde
