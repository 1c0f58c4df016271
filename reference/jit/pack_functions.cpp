#include "reference/jit/pack_functions.hpp"

#include "reference/support/pack.hpp"

#if defined(__x86_64__) && __GLIBC__ * 100 + __GLIBC_MINOR__ >= 235

// The names in libmvec, which libm brings along, say which registers a function takes.
#if defined(__AVX512F__)
#define REPRISE_OF_DOUBLES "_ZGVeN8v_"
#define REPRISE_OF_FLOATS "_ZGVeN16v_"
#elif defined(__AVX2__)
#define REPRISE_OF_DOUBLES "_ZGVdN4v_"
#define REPRISE_OF_FLOATS "_ZGVdN8v_"
#else
#define REPRISE_OF_DOUBLES "_ZGVbN2v_"
#define REPRISE_OF_FLOATS "_ZGVbN4v_"
#endif

// Not log10, which misses the whole values of powers of ten.
// clang-format off
#define REPRISE_FOR_EACH_PACKED(MACRO)                                                          \
  MACRO(exp) MACRO(expm1) MACRO(log) MACRO(log1p) MACRO(log2) MACRO(sin) MACRO(cos)           \
  MACRO(tan) MACRO(asin) MACRO(acos) MACRO(atan) MACRO(sinh) MACRO(cosh) MACRO(tanh) MACRO(erf)
// clang-format on

#else
#define REPRISE_FOR_EACH_PACKED(MACRO)
#endif

namespace reprise::jit {
namespace libmvec {

#define REPRISE_DECLARE(name)                                    \
  Pack<double> name(Pack<double>) asm(REPRISE_OF_DOUBLES #name); \
  Pack<float> name(Pack<float>) asm(REPRISE_OF_FLOATS #name "f");
REPRISE_FOR_EACH_PACKED(REPRISE_DECLARE)
#undef REPRISE_DECLARE

}  // namespace libmvec

template <class Real>
bool apply_to_packs(Op op, const Real* arguments, Real* results, int count) {
  Pack<Real> (*function)(Pack<Real>) = nullptr;
#define REPRISE_CHOOSE(name) \
  if (op == Op::name) function = libmvec::name;
  REPRISE_FOR_EACH_PACKED(REPRISE_CHOOSE)
#undef REPRISE_CHOOSE
  if (function == nullptr) return false;
  // Rounding can carry these just past 1, where a formula's next function would give NaN.
  const bool is_bounded = op == Op::sin || op == Op::cos || op == Op::tanh || op == Op::erf;
  const Pack<Real> most = broadcast(is_bounded ? Real{1} : Real{INFINITY});
  for (int i = 0; i < count; i += lanes<Real>) {
    const Pack<Real> value = function(load_pack(arguments + i, count - i));
    store_pack(results + i, value > most ? most : value < -most ? -most : value, count - i);
  }
  return true;
}

template bool apply_to_packs(Op, const float*, float*, int);
template bool apply_to_packs(Op, const double*, double*, int);

}  // namespace reprise::jit
