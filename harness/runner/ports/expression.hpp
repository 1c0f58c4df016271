// Arithmetic on a spec's sizes and parameters, such as rows*cols or n/2+1.
#pragma once

#include <string_view>

#include "harness/core/workload/parameters.hpp"

namespace reprise::harness {

enum class Quotients { whole, real };

// It has + - * / % ^, brackets, min and max. Throws InputError.
double evaluate(std::string_view expression, const Values& names, Quotients quotients);

}  // namespace reprise::harness
