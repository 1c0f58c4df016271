// libclang's cursors and types, in the terms that lowering needs.
#pragma once

#include <clang-c/Index.h>

#include <functional>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "reference/kernel_cost/program.hpp"

namespace reprise::harness::cost_tool {

using Cursor = CXCursor;
using Cursors = std::vector<Cursor>;

// A construct outside the subset. `what` completes "FILE:LINE: ".
struct Refusal {
  std::string what;
  std::optional<kernel_cost::Site> site;
};
[[noreturn]] void unsupported(const std::string& construct);

struct SameCursor {
  std::size_t operator()(const Cursor& cursor) const { return clang_hashCursor(cursor); }
  bool operator()(const Cursor& a, const Cursor& b) const { return clang_equalCursors(a, b) != 0; }
};
template <class T>
using ByCursor = std::unordered_map<Cursor, T, SameCursor, SameCursor>;
using CursorSet = std::unordered_set<Cursor, SameCursor, SameCursor>;

std::string text_of(CXString text);
std::string name_of(Cursor cursor);
std::string name_of(CXType type);
// With no aliases.
CXType type_of(Cursor cursor);
bool is_null(Cursor cursor);

Cursors children(Cursor cursor);
// Only those that are expressions.
Cursors operands(Cursor cursor);
bool has_child(Cursor cursor, CXCursorKind kind);
// Calls `visit` with each cursor below and its parent. It says whether to go into that cursor.
void walk(Cursor cursor, const std::function<bool(Cursor, Cursor)>& visit);

// Where a macro was used, not where it was defined.
kernel_cost::Site site_of(CXSourceLocation location);
kernel_cost::Site site_of(Cursor cursor);
bool is_in_library(Cursor cursor);

// The semicolons from the start of `statement` to the start of `part`, if both are in plain text.
std::optional<int> semicolons_before(Cursor statement, Cursor part);

// Whether `part` is the initialiser or default of a declaration, and not a piece of its type.
bool follows_name(Cursor declaration, Cursor part);

// As a register's bits, if the compiler can tell. Side effects are ignored.
std::optional<std::uint64_t> constant_value(Cursor expression, kernel_cost::Type type);

}  // namespace reprise::harness::cost_tool
