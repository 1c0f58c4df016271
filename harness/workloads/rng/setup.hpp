// One fill of an array.
#pragma once

#include "harness/core/workload/workload.hpp"
#include "harness/workloads/rng/selection.hpp"

namespace reprise::harness::rng_adapter {

inline constexpr Input<std::uint64_t> start{
    "state", "The generator's words, after the stream's jump and the offset's"};
inline constexpr Output<> values{"values", "The next n outputs"};

struct Params : ParameterSet {
  using ParameterSet::ParameterSet;
  using Text = std::optional<std::string>;

  std::string generator =
      choice(&generator, "generator", generator_names, "gq58x1 is the paper's GQ58.1");
  std::int64_t n = number(&n, "n", "1000000", {1, 0x1p48}, "How many values");
  std::string offset = text(&offset, "offset", "0", "Outputs to skip first, up to 2^512");
  Text seed = text(&seed, "seed", unset,
                   "As --seed. mt19937 is then std::mt19937. Unset, or `none`: the default state");
  Text state =
      text(&state, "state", unset, "In place of a seed: the generator's words, as a list or a file",
           {.may_be_file = true, .is_list = true});
  Text stream = text(&stream, "stream", unset, "A stream's number. Unset: no jump");
  std::string stream_kind =
      choice(&stream_kind, "stream_kind", kind_names, "default and short are the same");
  DType dtype =
      choice(&dtype, "dtype", {{"u32", DType::u32}, {"f32", DType::f32}, {"f64", DType::f64}},
             "A real value is the word / 2^32");
};

struct Setup : Params {
  explicit Setup(const Request& request);
  void declare(Problem& problem) const;

  // From the bound input, wherever that is.
  rng::State state_in(const Bindings& bindings) const;

  Selection selection;
};

template <class Action>
decltype(auto) with_output_type(DType dtype, const Action& action) {
  return with_type<std::uint32_t, float, double>(dtype, action);
}

}  // namespace reprise::harness::rng_adapter
