// Runs a program on a block of elements at a time. Each instruction is a loop that the compiler
// vectorises, so decoding it costs little, and its values stay in the cache.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "reference/jit/pack_functions.hpp"
#include "reference/jit/program.hpp"

namespace reprise::jit {

inline constexpr int block_size = 256;

template <class Real>
class Evaluator {
 public:
  // The first `varying` scalars have a value for each element. `program` must outlive this.
  explicit Evaluator(const Program& program, int varying = 0, Maths maths = Maths::plain);

  // Takes the other scalars, and works out all that depends on them alone.
  void bind(std::span<const double> uniform);
  // For a program without arrays: `columns` holds the varying scalars.
  void run(std::span<const Real* const> columns, int count);
  // The elements from `first` on, which lie in one row.
  void run(const Data& data, const Sides& first, int count);

  // Until the next run. A boolean is a Real, 0 or 1, and an integer a std::int64_t.
  template <class T = Real>
  const T* result(int which) const {
    return value<T>(program_.results[which]);
  }

 private:
  template <class T>
  struct alignas(64) Block {
    Block() {}  // NOLINT(modernize-use-equals-default): a vector of them would be zeroed.

    T values[block_size];
  };

  template <class T>
  const T* value(Id id) const {
    return static_cast<const T*>(values_[id]);
  }
  template <class T>
  T* own(Id id);

  void compute(Id id, int count);
  template <class Out, class In>
  void compute_as(Id id, int count);
  template <class Out, class Stored>
  void load(Id id, const Data& data, const Sides& first, int count);

  const Program& program_;
  int varying_;
  Maths maths_;
  std::vector<Id> uniform_steps_;
  std::vector<Id> varying_steps_;
  std::vector<const void*> values_;  // In `reals_`, `integers_` or the caller's memory.
  std::vector<std::size_t> places_;
  std::vector<Block<Real>> reals_;
  std::vector<Block<std::int64_t>> integers_;
};

}  // namespace reprise::jit
