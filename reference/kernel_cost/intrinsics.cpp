#include "reference/kernel_cost/intrinsics.hpp"

#include <cmath>
#include <map>

#include "reference/kernel_cost/registers.hpp"

namespace reprise::kernel_cost {
namespace {

using Functions = std::map<std::string, Function>;
using Word = std::uint64_t;

template <class T, class Lambda>
Function on(Lambda /*function*/, bool exact = true) {
  return {[](Word a, Word b, Word c) {
            if constexpr (std::is_invocable_v<Lambda, T>) {
              return to_bits(Lambda()(from_bits<T>(a)));
            } else if constexpr (std::is_invocable_v<Lambda, T, T>) {
              return to_bits(Lambda()(from_bits<T>(a), from_bits<T>(b)));
            } else {
              return to_bits(Lambda()(from_bits<T>(a), from_bits<T>(b), from_bits<T>(c)));
            }
          },
          exact};
}

template <class T>
void add_mathematics(Functions& functions, const std::string& suffix) {
  const Functions named{{"fabs", on<T>([](T x) { return std::fabs(x); })},
                        {"sqrt", on<T>([](T x) { return std::sqrt(x); })},
                        {"floor", on<T>([](T x) { return std::floor(x); })},
                        {"ceil", on<T>([](T x) { return std::ceil(x); })},
                        {"trunc", on<T>([](T x) { return std::trunc(x); })},
                        {"round", on<T>([](T x) { return std::round(x); })},
                        {"rint", on<T>([](T x) { return std::rint(x); })},
                        {"fmod", on<T>([](T x, T y) { return std::fmod(x, y); })},
                        {"fma", on<T>([](T x, T y, T z) { return std::fma(x, y, z); })},
                        {"rsqrt", on<T>([](T x) { return 1 / std::sqrt(x); }, false)},
                        {"exp", on<T>([](T x) { return std::exp(x); }, false)},
                        {"log", on<T>([](T x) { return std::log(x); }, false)},
                        {"sin", on<T>([](T x) { return std::sin(x); }, false)},
                        {"cos", on<T>([](T x) { return std::cos(x); }, false)},
                        {"tanh", on<T>([](T x) { return std::tanh(x); }, false)},
                        {"pow", on<T>([](T x, T y) { return std::pow(x, y); }, false)}};
  for (const auto& [name, function] : named) functions[name + suffix] = function;
}

Functions all_functions() {
  using U = std::uint32_t;
  Functions functions{{"__popc", on<U>([](U x) { return std::popcount(x); })},
                      {"__popcll", on<Word>([](Word x) { return std::popcount(x); })},
                      {"__clz", on<U>([](U x) { return std::countl_zero(x); })},
                      {"__ffs", on<U>([](U x) { return x == 0 ? 0 : std::countr_zero(x) + 1; })},
                      {"__umulhi", on<U>([](U x, U y) { return Word{x} * y >> 32; })}};
  add_mathematics<float>(functions, "f");
  add_mathematics<double>(functions, "");
  for (const std::string name : {"expf", "logf", "sinf", "cosf", "powf"})
    functions["__" + name] = functions.at(name);
  return functions;
}

}  // namespace

const Function* find_function(const std::string& name) {
  static const Functions functions = all_functions();
  const auto found = functions.find(name);
  return found == functions.end() ? nullptr : &found->second;
}

Word after_atomic(const Statement& atomic, Word old, Word b, Word c) {
  static const std::map<std::string, Op> arithmetic{
      {"atomicAdd", Op::add},     {"atomicSub", Op::subtract}, {"atomicMin", Op::minimum},
      {"atomicMax", Op::maximum}, {"atomicAnd", Op::bit_and},  {"atomicOr", Op::bit_or},
      {"atomicXor", Op::bit_xor}};
  if (const auto found = arithmetic.find(atomic.name); found != arithmetic.end()) {
    Bits result;
    compute({found->second, atomic.type, atomic.type}, {old}, {b}, result);
    return result[0];
  }
  if (atomic.name == "atomicCAS") return old == b ? c : old;
  if (atomic.name == "atomicInc") return old >= b ? 0 : old + 1;
  if (atomic.name == "atomicDec") return old == 0 || old > b ? b : old - 1;
  return b;
}

int shuffled_lane(const std::string& name, int lane, Word argument, Word width) {
  const int within = static_cast<int>((width - 1) % warp_size);
  const int first = lane & ~within;
  const int amount = static_cast<int>(argument % warp_size);
  if (name == "__shfl_sync") return first | (amount & within);
  if (name == "__shfl_up_sync") return lane - amount >= first ? lane - amount : lane;
  const int source = name == "__shfl_down_sync" ? lane + amount : lane ^ amount;
  return source <= (first | within) ? source : lane;
}

Word voted(const std::string& name, Mask ayes, Mask voters) {
  if (name == "__any_sync") return (ayes & voters) != 0 ? 1 : 0;
  if (name == "__all_sync") return (ayes & voters) == voters ? 1 : 0;
  return ayes & voters;
}

}  // namespace reprise::kernel_cost
