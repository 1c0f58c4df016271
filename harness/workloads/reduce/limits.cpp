#include "harness/workloads/reduce/limits.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace reprise::harness::reduce_adapter {
namespace {

constexpr double fp16 = 0x1p-11;
constexpr double fp32 = 0x1p-24;
constexpr double fp64 = 0x1p-53;
// Tensor cores may truncate, which doubles the unit. One operation adds 16 values to a 17th.
constexpr double tensor_fp16 = 2 * fp16;
constexpr double tensor_fp32 = 2 * fp32;
constexpr double tensor_terms = 17;
constexpr double warp_tree = 5;
// A random sum of errors passes this many standard deviations once in 10^14.
constexpr double deviations = 8;

// A kernel that fills a card has at least 2^15 threads. Each adds its share in turn, and the trees
// that follow are less than 64 deep.
double strided_depth(double count) {
  return std::min(count, count / 0x1p15 + 64);
}

}  // namespace

Arithmetic::Arithmetic(Variant variant, const reduce::Design& design, const ArraySpec& input) {
  const auto count = static_cast<double>(input.count());
  const double chain = design.chain;
  const double warp_share = chain * reduce::tile_size;
  const double column = chain * reduce::tile_side;
  const double levels = std::max(1.0, std::ceil(std::log(count + 1) / std::log(warp_share)));
  // A tree over the block's warps, then one atomic add a block, in any order.
  const auto atomics = [&](double block_share) {
    return Rounding{warp_tree + std::ceil(count / block_share), fp32};
  };
  const Rounding tensor_adds{tensor_terms * (chain + 1), tensor_fp32};

  switch (variant) {
    case Variant::reference:
    case Variant::tuned:
      if (element_bytes(input.dtype) == 2) {
        roundings_ = {{4 * tensor_terms, tensor_fp32}};
        narrowest_ = {DType::f32, 64};
      }
      roundings_.push_back({strided_depth(count), fp64});
      break;
    case Variant::warp_shuffle:
      roundings_ = {{warp_tree + 1, fp16}, atomics(design.block)};
      narrowest_ = {DType::f16, static_cast<double>(design.block)};
      break;
    case Variant::recurrence:
      roundings_ = {{levels * (chain + 1), tensor_fp16}, {levels * tensor_adds.depth, tensor_fp32}};
      narrowest_ = {DType::f16, count};
      break;
    case Variant::recurrence_fp32:
      roundings_ = {
          {chain, tensor_fp16}, tensor_adds, {(levels - 1) * (warp_share / 32 + warp_tree), fp32}};
      narrowest_ = {DType::f16, column};
      break;
    case Variant::single_pass:
      roundings_ = {{chain, tensor_fp16}, tensor_adds, atomics(design.warps() * warp_share)};
      narrowest_ = {DType::f16, column};
      break;
    case Variant::split: {
      const double shuffled = 32.0 * design.shuffle_warps();
      const double tiled = reduce::tile_size * (design.warps() - design.shuffle_warps());
      roundings_ = {{warp_tree, fp16}, tensor_adds, atomics(shuffled + tiled)};
      narrowest_ = {DType::f16, 32};
      break;
    }
    case Variant::cub:
    case Variant::cub_fp32:
      roundings_ = {{strided_depth(count), input.dtype == DType::f64 ? fp64 : fp32}};
      if (input.dtype != DType::f64) narrowest_ = {DType::f32, count};
      break;
  }
  roundings_.push_back({2, fp64});  // The reference's own error.
}

double Arithmetic::worst_case() const {
  double first_order = 0;
  for (const auto& [depth, unit] : roundings_) first_order += depth * unit;
  return std::expm1(first_order);  // The product of all (1 + unit), less one, is below this.
}

Tolerance Arithmetic::tolerance(const Facts& facts) const {
  std::vector<std::string> terms;
  double random = 0;
  for (const auto& [depth, unit] : roundings_) {
    terms.push_back(fmt::format("{:.0f} of 2^{}", std::ceil(depth), std::ilogb(unit)));
    random += unit * (depth * std::abs(facts.exact_sum) +
                      deviations * std::sqrt(depth) * facts.random_norm.value_or(0));
  }
  // The worst case would let zero pass for a sum of order sqrt(n).
  const bool is_random = facts.random_norm && random < worst_case() * facts.magnitudes;
  return {.relative = is_random ? random / facts.magnitudes : worst_case(),
          .scale = facts.magnitudes,
          .reason = fmt::format("in units of sum|x|; {} of these roundings: {}",
                                is_random ? "8 standard deviations" : "the worst case",
                                fmt::join(terms, ", "))};
}

std::string Arithmetic::overflow(const Facts& facts) const {
  if (narrowest_.dtype == DType::f64) return "";
  double reach = std::min(facts.magnitudes, narrowest_.span * facts.largest);
  if (facts.random_norm) reach = std::min(reach, deviations * *facts.random_norm);
  const bool is_half = narrowest_.dtype == DType::f16;
  const double largest = is_half ? float16_max : std::numeric_limits<float>::max();
  if (reach * (1 + worst_case()) < largest) return "";
  return is_half ? "FP16 overflow past 65504, a known limit of the paper's design"
                 : "FP32 overflow in a partial sum, a known limit: use FP64 input";
}

Tolerance port_tolerance(const Facts& facts, std::optional<DType> declared) {
  const DType precision = declared.value_or(facts.dtype == DType::f64 ? DType::f64 : DType::f32);
  const auto count = static_cast<double>(facts.count);
  // In 16 bits only a tree of additions, or a wider sum, gives a result at all.
  const double depth = element_bytes(precision) == 2 ? 2 + std::log2(count) : count;
  const double walk = std::min({count, depth, deviations * std::sqrt(count)});
  // No partial sum is above sum |x| or, for terms of mean zero, above a few times their norm.
  const double partial_sums = facts.random_norm && facts.magnitudes > 0
                                  ? std::min(1.0, 3 * *facts.random_norm / facts.magnitudes)
                                  : 1;
  const double result = facts.magnitudes > 0 ? std::abs(facts.exact_sum) / facts.magnitudes : 0;
  return {
      .relative = roundoff_of(precision) * (1 + walk * partial_sums) +
                  2 * (roundoff_of(facts.dtype) + fp64) * result,
      .scale = facts.magnitudes,
      .reason = fmt::format(
          "in units of sum|x|; 8 standard deviations of n roundings in {}, and the result's in {}",
          name_of(precision), name_of(facts.dtype))};
}

Tolerance reference_tolerance(const Facts& facts) {
  const double second_order = std::pow(static_cast<double>(facts.count) * fp64, 2);
  const double share = facts.magnitudes > 0 ? std::abs(facts.exact_sum) / facts.magnitudes : 0;
  return {.relative = 2 * fp64 * share + second_order,
          .scale = facts.magnitudes,
          .reason = "in units of sum|x|; a compensated sum and the exact sum each round once"};
}

}  // namespace reprise::harness::reduce_adapter
