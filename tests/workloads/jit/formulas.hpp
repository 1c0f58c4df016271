// Seeded formulas that use the whole language, and are finite wherever their arrays are.
#pragma once

#include <fmt/format.h>

#include <array>
#include <random>
#include <string>

#include "tests/support/judged.hpp"

namespace reprise::test {

inline std::string random_formula(std::mt19937& random, int depth, bool has_neighbours) {
  constexpr std::array leaves{"a", "b",       "k",      "s",       "0.3",
                              "2", "a[1,-1]", "k[0,5]", "b[-2,0]", "index(1)/9"};
  constexpr std::array patterns{"({0} + {1})",
                                "({0} - {1})",
                                "({0}*{1}/4)",
                                "({0}/(1 + {1}^2))",
                                "({0} < {1} ? {0} : a)",
                                "({0} >= {1} || k == 1)",
                                "min({0}, {1})",
                                "max({0}, {1}, k)",
                                "(k % 3 - {0})",
                                "({0} % 1.5)",
                                "sin({0})",
                                "cos({0})",
                                "tan(atan({0})/2)",
                                "exp(-abs({0}))",
                                "log(1 + abs({0}))",
                                "log2(2 + erf({0}))",
                                "log10(cosh(sin({0})))",
                                "asin(tanh({0})/2)",
                                "acos(sin({0})/2)",
                                "sinh(expm1(cos({0})))",
                                "log1p(sqrt(abs({0})))",
                                "atan2({0}, 1 + abs({1}))",
                                "hypot({0}, {1})",
                                "(2 + cos({0}))^sin({1})",
                                "floor({0})",
                                "round({0})",
                                "!({0} > 0 && b > 0)",
                                "imag(exp(1i*{0})/complex(2, {1}))",
                                "slope(sin(dual({0}, {1}))^3)"};
  if (depth == 0) return leaves[random() % (has_neighbours ? leaves.size() : 6)];
  const char* pattern = patterns[random() % patterns.size()];
  const std::string first = random_formula(random, depth - 1, has_neighbours);
  const std::string second = random_formula(random, depth - 1, has_neighbours);
  return fmt::format(fmt::runtime(pattern), "(" + first + ")", "(" + second + ")");
}

inline Settings random_case(unsigned seed, const std::string& shape) {
  std::mt19937 random(seed);
  const std::string body = random_formula(random, 3, shape.find(',') != std::string::npos);
  return {{"formula",
           fmt::format("unused = a + b + k + s; {}({})",
                       std::array{"", "", "", "sum", "max", "", "mean", "min"}[seed % 8], body)},
          {"a", "random:-3:3"},
          {"b", "random:-1:1"},
          {"k", "integers:-4:5"},
          {"s", "0.7"},
          {"shape", shape},
          {"dtype", seed % 5 < 3 ? "f32" : "f64"},
          {"boundary", std::array{"clamp", "periodic", "zero"}[seed % 3]}};
}

}  // namespace reprise::test
