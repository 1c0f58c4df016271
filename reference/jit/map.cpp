#include "reference/jit/map.hpp"

#include <algorithm>
#include <limits>
#include <vector>

#include "reference/jit/arithmetic.hpp"
#include "reference/jit/evaluator.hpp"
#include "reference/support/threads.hpp"

namespace reprise::reference {
namespace {

using namespace jit;
using std::int64_t;
using Progress = std::function<void(double)>;

constexpr int64_t blocks_in_a_part = 512;

int64_t blocks_in_a_row(const Data& data) {
  return (data.sides[2] + block_size - 1) / block_size;
}
int64_t blocks_of(const Data& data) {
  return data.sides[0] * data.sides[1] * blocks_in_a_row(data);
}

// Calls use(values, count, part, position) for these blocks and each result. T is the results'
// type.
template <class Real, class T, class Use>
void for_each_block(const Program& program, const Data& data, Maths maths, int64_t first,
                    int64_t end, const Use& use) {
  Evaluator<Real> evaluator(program, 0, maths);
  evaluator.bind(data.scalars);
  const auto [depth, height, width] = data.sides;
  int64_t row = first / blocks_in_a_row(data);
  int64_t x = first % blocks_in_a_row(data) * block_size;
  for (int64_t block = first; block < end; ++block, x += block_size) {
    if (x >= width) x = 0, ++row;
    const auto count = static_cast<int>(std::min<int64_t>(block_size, width - x));
    evaluator.run(data, {row / height, row % height, x}, count);
    for (int part = 0; part < std::ssize(program.results); ++part)
      use(evaluator.template result<T>(part), count, part, row * width + x);
  }
}

template <class Real, class T, class Stored>
void store(const Program& program, const Data& data, Stored* result, const Progress& progress,
           Maths maths) {
  const int64_t parts = std::ssize(program.results);
  const auto write = [=](const T* values, int count, int part, int64_t at) {
    Stored* out = result + at * parts + part;
    if (parts == 1) {
      for (int i = 0; i < count; ++i) out[i] = static_cast<Stored>(values[i]);
    } else {
      for (int i = 0; i < count; ++i) out[i * parts] = static_cast<Stored>(values[i]);
    }
    if constexpr (sizeof(Stored) < sizeof(T) && std::is_integral_v<T>) {
      T lost = 0;
      for (int i = 0; i < count; ++i) lost |= values[i] ^ static_cast<Stored>(values[i]);
      if (lost != 0) throw std::overflow_error("a result does not fit 32 bits");
    }
  };
  parallel_ranges(
      blocks_of(data), blocks_in_a_part,
      [&](int64_t first, int64_t end) {
        for_each_block<Real, T>(program, data, maths, first, end, write);
      },
      progress);
}

// Each place in a block has a total of its own, so the loop is vectorised.
template <class Real, class T, class Total>
void reduce(const Program& program, const Data& data, Total* result, const Progress& progress,
            Maths maths) {
  const Op op = program.reduction == Reduction::min   ? Op::min
                : program.reduction == Reduction::max ? Op::max
                                                      : Op::add;
  const Total start = op == Op::min   ? std::numeric_limits<Total>::max()
                      : op == Op::max ? std::numeric_limits<Total>::lowest()
                                      : 0;
  const int64_t results = std::ssize(program.results);
  std::vector<Total> by_range((blocks_of(data) / blocks_in_a_part + 1) * results, start);
  const auto gather = [&](auto combine) {
    parallel_ranges(
        blocks_of(data), blocks_in_a_part,
        [&](int64_t first, int64_t end) {
          std::vector<Total> places(results * block_size, start);
          const auto add = [&](const T* values, int count, int64_t part, int64_t /*position*/) {
            Total* total = &places[part * block_size];
            for (int i = 0; i < count; ++i)
              total[i] = combine(total[i], static_cast<Total>(values[i]));
          };
          for_each_block<Real, T>(program, data, maths, first, end, add);
          for (int64_t part = 0; part < results; ++part) {
            Total total = start;
            for (int i = 0; i < block_size; ++i)
              total = combine(total, places[part * block_size + i]);
            by_range[first / blocks_in_a_part * results + part] = total;
          }
        },
        progress);
  };
  if (op == Op::add) gather([](Wrapping<Total> a, Wrapping<Total> b) { return a + b; });
  if (op == Op::min) gather([](Total a, Total b) { return least(a, b); });
  if (op == Op::max) gather([](Total a, Total b) { return greatest(a, b); });
  for (int64_t part = 0; part < results; ++part) {
    result[part] = start;
    for (int64_t i = part; i < std::ssize(by_range); i += results)
      result[part] = apply(op, result[part], by_range[i]);
    if (program.reduction == Reduction::mean) result[part] /= static_cast<Total>(data.count());
  }
}

template <class Real>
void map_as(const Program& program, const Data& data, void* result, const Progress& progress,
            Maths maths) {
  with_element<Real>(program.result, [&]<class Stored>(Stored*) {
    using T = std::conditional_t<std::is_integral_v<Stored> && (sizeof(Stored) > 1), int64_t, Real>;
    if (program.reduction == Reduction::none)
      return store<Real, T>(program, data, static_cast<Stored*>(result), progress, maths);
    if (program.has_integer_total())
      return reduce<Real, T>(program, data, static_cast<int64_t*>(result), progress, maths);
    reduce<Real, T>(program, data, static_cast<double*>(result), progress, maths);
  });
}

}  // namespace

void map(const Program& program, const Data& data, void* result, const Progress& progress,
         Maths maths) {
  (program.precision == Precision::f32 ? map_as<float> : map_as<double>)(program, data, result,
                                                                         progress, maths);
}

}  // namespace reprise::reference
