// One sum: its values, generated or from a file, and the facts about them that the checks need.
#pragma once

#include "harness/core/arrays/array_file.hpp"
#include "harness/core/workload/workload.hpp"
#include "reference/reduce/design.hpp"
#include "reference/reduce/distribution.hpp"

namespace reprise::harness::reduce_adapter {

inline constexpr Input<> values{"values", "The numbers to add, of any shape"};
inline constexpr Output<> total{"sum", "An FP64 scalar"};

// Each implementation's tag.
enum class Variant {
  reference,
  tuned,
  warp_shuffle,
  recurrence,
  recurrence_fp32,
  single_pass,
  split,
  cub,
  cub_fp32
};

struct Facts {
  std::int64_t count = 0;
  DType dtype = DType::f16;
  double exact_sum = 0;
  double unrounded_sum = 0;  // Of the FP32 draws, before they were rounded to the input type.
  double magnitudes = 0;     // sum |x|
  double largest = 0;        // max |x|
  // sqrt(sum x^2), given only for independent draws with mean zero.
  std::optional<double> random_norm;
};

struct Params : ParameterSet {
  using ParameterSet::ParameterSet;
  using Distribution = reduce::Distribution;

  std::int64_t n = number(&n, "n", "2^24", {0, 0x1p40}, "How many values to generate");
  Distribution distribution =
      choice(&distribution, "distribution",
             {{"uniform", Distribution::uniform},
              {"signed", Distribution::signed_uniform},
              {"constant", Distribution::constant},
              {"normal", Distribution::normal},
              {"wide", Distribution::wide}},
             "Values on [0, 1), on [-1, 1), all 0.01, standard normal, or wide: of either sign, "
             "over 2^-12 to 2^12, with every digit in use");
  DType dtype =
      choice(&dtype, "dtype",
             {{"f16", DType::f16}, {"bf16", DType::bf16}, {"f32", DType::f32}, {"f64", DType::f64}},
             "The type that generated values are rounded to, or that a raw file holds");
  std::optional<std::string> input =
      file(&input, "input", "Your own values: .npy of any shape, or raw little-endian with dtype");
  std::optional<int> chain =
      number(&chain, "R", unset, {1, reduce::max_chain},
             "Tiles in a warp's chain. Unset: 5 for the recurrences, 4 for single-pass");
  std::optional<int> block =
      number(&block, "B", unset, {32, 1024},
             "Threads in a block of the paper's kernels, a multiple of 32. Unset: 1024 for "
             "warp-shuffle, 32 for the recurrences, 128 for single-pass, 512 for split");
  double shuffle_fraction = number(&shuffle_fraction, "f", "0.5", {0, 1},
                                   "The share of split's warps that use no tensor core");
};

struct Setup : Params {
  // Reads no more than a file's header. Throws InputError.
  explicit Setup(const Request& request);
  void declare(Problem& problem);

  // The authors' setting for the variant, with those of B, R and f that it has and the user set.
  reduce::Design design(Variant variant) const;
  // Also finds the facts.
  Array load();

  std::optional<ArrayFile> stored;
  SplitMix stream;
  ArraySpec spec;
  Facts facts;
};

// Calls action(T{}) with the element type of an input.
template <class Action>
decltype(auto) with_value_type(DType dtype, const Action& action) {
  return with_type<Float16, BFloat16, float, double>(dtype, action);
}

// Defined only in a build with CUDA.
std::unique_ptr<Runner> set_up_cub(const Setup& setup, const Bindings& bindings);

}  // namespace reprise::harness::reduce_adapter
