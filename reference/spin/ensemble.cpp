#include "reference/spin/ensemble.hpp"

#include <Eigen/Core>

#include <algorithm>
#include <cmath>

#include "reference/spin/field.hpp"

namespace reprise::spin {

using std::int64_t;

std::vector<Estimate> mean_projections(const Ensemble& ensemble, std::span<const Moments> moments,
                                       int64_t times, std::span<const int64_t> batches) {
  std::vector<Estimate> all;
  while (!batches.empty()) {
    const int64_t member = ensemble.batch(batches.front()).member;
    std::vector<Moments> pooled(times);  // With sums of squares for variances.
    double count = 0;
    for (; !batches.empty() && ensemble.batch(batches.front()).member == member;
         batches = batches.subspan(1)) {
      // Chan's update.
      const double more = ensemble.batch(batches.front()).count;
      const double share = more / (count + more);
      for (int64_t time = 0; time < times; ++time) {
        const Moments& own = moments[batches.front() * times + time];
        for (int axis = 0; axis < 3; ++axis) {
          const double gap = own.means[axis] - pooled[time].means[axis];
          pooled[time].means[axis] += gap * share;
          pooled[time].variances[axis] += more * own.variances[axis] + gap * gap * count * share;
        }
      }
      count += more;
    }
    for (const auto& [means, squares] : pooled) {
      for (int axis = 0; axis < 3; ++axis)
        all.push_back({means[axis], std::sqrt(squares[axis] / (count - 1) / count), count - 1});
    }
  }
  return all;
}

std::vector<MeanErrors> errors_of_means(std::span<const Estimate> coarse,
                                        std::span<const Estimate> fine, int64_t times) {
  std::vector<MeanErrors> all(coarse.size() / times);
  for (int64_t i = 0; i < std::ssize(coarse); ++i) {
    MeanErrors& own = all[i / (3 * times) * 3 + i % 3];
    own.of_step = std::max(own.of_step, 2 * std::abs(fine[i].value - coarse[i].value));
    own.statistical = std::max(own.statistical, coarse[i].error);
  }
  return all;
}

double excess_of_squares(const Model& model, std::span<const Moments> moments) {
  double worst = 0;
  for (const auto& [means, variances] : moments) {
    double excess = model.levels == 2 ? -0.25 : -1;
    for (int axis = 0; axis < 3; ++axis) excess += means[axis] * means[axis] + variances[axis];
    worst = std::isnan(excess) ? INFINITY : std::max(worst, excess);
  }
  return worst;
}

std::uint64_t nonlinear_noises(const Model& model, std::uint64_t among) {
  using jit::Op;
  std::uint64_t found = 0;
  std::vector<std::uint64_t> reached;  // The noises that each value depends on.
  for (const jit::Instruction& each : model.field.code) {
    std::uint64_t own = 0;
    if (each.op == Op::scalar && each.source >= model.first_noise() &&
        each.source < model.variables())
      own = among & std::uint64_t{1} << (each.source - model.first_noise());
    for (const jit::Id operand : each.operands) own |= reached[operand];
    const auto is_fixed = [&](int operand) { return reached[each.operands[operand]] == 0; };
    const bool is_linear = each.op == Op::scalar || each.op == Op::add || each.op == Op::subtract ||
                           each.op == Op::negate || (each.op == Op::select && is_fixed(0)) ||
                           (each.op == Op::multiply && (is_fixed(0) || is_fixed(1))) ||
                           (each.op == Op::divide && is_fixed(1));
    if (!is_linear) found |= own;
    reached.push_back(own);
  }
  return found;
}

// With g for the noise's effect on a coefficient, it is the sum over the steps of the square of g's
// mean, over that of the mean of its square.
double share_of_power(const Model& model, const Inputs& inputs, int64_t member, std::size_t noise) {
  // The noises become constants: all at their sizes, and then this one at 0.
  Model frozen = model;
  frozen.ensemble = {};
  std::vector<double> constants(model.ensemble.noises.size());
  for (std::size_t i = 0; i < constants.size(); ++i)
    constants[i] = typical_value(model, inputs, member, i);
  std::copy_n(inputs.constants + member * model.constants(), model.constants(),
              std::back_inserter(constants));
  const std::span<const double> edges = model.edges.of(member);
  frozen.edges = {{edges.begin(), edges.end()}, {std::ssize(edges)}, model.edges.cuts};
  FieldStream with(frozen, {.constants = constants.data(), .pieces = inputs.pieces}, 0, 0);
  std::vector<double> others = constants;
  others[noise] = 0;
  FieldStream without(frozen, {.constants = others.data(), .pieces = inputs.pieces}, 0, 0);

  const auto nodes = static_cast<int>(nodes_of(model.method).size());
  using Sums = Eigen::Array<double, coefficients, 1>;
  const auto next_effect = [&] {
    return Sums(Sums(with.next().data()) - Sums(without.next().data()));
  };
  Sums mean = Sums::Zero();
  Sums kept = Sums::Zero();
  Sums power = Sums::Zero();
  for (int64_t interval = 0; interval < model.intervals; ++interval) {
    next_effect();  // At the middle.
    do {
      for (int node = 0; node < nodes; ++node) {
        const Sums effect = next_effect();
        if (node == 0 && with.stride().starts_step)
          kept += std::exchange(mean, Sums::Zero()).square();
        mean += effect * (with.stride().length / nodes);
        power += effect.square() * (with.stride().length / nodes);
      }
    } while (!with.stride().ends_interval);
  }
  return (power > 0).select((kept + mean.square()) / power, 1.0).minCoeff();
}

}  // namespace reprise::spin
