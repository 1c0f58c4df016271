// A program as CUDA source. It is written from the instructions, which hold numbers and no names,
// so nothing that a user typed can reach the compiler.
#pragma once

#include <string>

#include "reference/jit/program.hpp"

namespace reprise::gpu {

enum class Math {
  usual,    // As nvcc's default: products may be fused with sums.
  unfused,  // Each operation is rounded, as on the host, so both sides take the same branches.
  fast,     // In FP32, sines come from the special-function unit. Keep their arguments small.
};

// The type Real, and the functions that instructions call.
std::string preamble(jit::Precision precision);

// The variable that a load reads. Loads from one row of one array share it.
std::string row_name(const jit::Program& program, const jit::Instruction& load);

// Declares the instructions' values as v0, v1 and so on. They read `scalars`, and in a map the
// rows, `site` and `lane`.
std::string statements(const jit::Program& program, Math math, const std::string& indent);

// For a program of scalars: `void NAME(const Real* scalars, Real* results)`.
std::string function_source(const char* name, const jit::Program& program, Math math);

}  // namespace reprise::gpu
