// Which measurements of different files are of one benchmark, and which of their times are alike.
#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <vector>

#include "harness/core/compare/results.hpp"

namespace reprise::harness {

// Gives a card one number in all files, and puts the program before a name that several programs
// use. A history's sides are its halves, and its programs may have moved.
enum class Sides { old_and_new, halves };
void match_names(std::span<ResultFile> before, std::span<ResultFile> after, Sides sides);

using Runs = std::vector<const Observation*>;

// The first that half or more of each group's timed runs have.
std::optional<Method> common_method(std::initializer_list<Runs> groups);

}  // namespace reprise::harness
