#include "tools/cost/lowering/cursor.hpp"

#include <algorithm>
#include <memory>
#include <span>

#include "reference/kernel_cost/lanes.hpp"

namespace reprise::harness::cost_tool {

namespace {

// libclang gives the parameter `float a[]`, and what is computed from it, the type of an array.
bool is_really_pointer(Cursor cursor) {
  switch (cursor.kind) {
    case CXCursor_ParmDecl:
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator: return true;
    case CXCursor_UnaryOperator:
      return clang_getCursorUnaryOperatorKind(cursor) != CXUnaryOperator_Deref;
    case CXCursor_DeclRefExpr:
      return type_of(clang_getCursorReferenced(cursor)).kind == CXType_Pointer;
    case CXCursor_VarDecl:
    case CXCursor_ParenExpr:
    case CXCursor_UnexposedExpr:
    case CXCursor_ConditionalOperator: {
      const Cursors parts = operands(cursor);
      return !parts.empty() && type_of(parts.back()).kind == CXType_Pointer;
    }
    default: return false;
  }
}

}  // namespace

void unsupported(const std::string& construct) {
  throw Refusal{construct + " is not supported"};
}

std::string text_of(CXString text) {
  const char* letters = clang_getCString(text);
  std::string copy = letters == nullptr ? "" : letters;
  clang_disposeString(text);
  return copy;
}

std::string name_of(Cursor cursor) {
  return text_of(clang_getCursorSpelling(cursor));
}

std::string name_of(CXType type) {
  return text_of(clang_getTypeSpelling(type));
}

CXType type_of(Cursor cursor) {
  CXType type = clang_getCanonicalType(clang_getCursorType(cursor));
  const bool shown_as_array =
      type.kind == CXType_ConstantArray || type.kind == CXType_IncompleteArray;
  if (shown_as_array && is_really_pointer(cursor)) type.kind = CXType_Pointer;
  return type;
}

bool is_null(Cursor cursor) {
  return clang_Cursor_isNull(cursor) != 0 || clang_isInvalid(cursor.kind) != 0;
}

Cursors children(Cursor cursor) {
  Cursors found;
  clang_visitChildren(
      cursor,
      [](Cursor child, Cursor, void* list) {
        static_cast<Cursors*>(list)->push_back(child);
        return CXChildVisit_Continue;
      },
      &found);
  return found;
}

Cursors operands(Cursor cursor) {
  Cursors found = children(cursor);
  std::erase_if(found, [](Cursor child) {
    return clang_isExpression(child.kind) == 0 && child.kind != CXCursor_BuiltinBitCastExpr;
  });
  return found;
}

bool has_child(Cursor cursor, CXCursorKind kind) {
  return std::ranges::count(children(cursor), kind, &Cursor::kind) > 0;
}

void walk(Cursor cursor, const std::function<bool(Cursor, Cursor)>& visit) {
  for (const Cursor child : children(cursor)) {
    if (visit(child, cursor)) walk(child, visit);
  }
}

kernel_cost::Site site_of(CXSourceLocation location) {
  CXFile file = nullptr;
  unsigned line = 0;
  clang_getExpansionLocation(location, &file, &line, nullptr, nullptr);
  std::string name = text_of(clang_getFileName(file));
  return {name.starts_with("./") ? name.substr(2) : name, static_cast<int>(line)};
}

kernel_cost::Site site_of(Cursor cursor) {
  return site_of(clang_getCursorLocation(cursor));
}

bool is_in_library(Cursor cursor) {
  CXFile file = nullptr;
  unsigned offset = 0;
  clang_getExpansionLocation(clang_getCursorLocation(cursor), &file, nullptr, nullptr, &offset);
  return file == nullptr || clang_Location_isInSystemHeader(clang_getLocationForOffset(
                                clang_Cursor_getTranslationUnit(cursor), file, offset)) != 0;
}

std::optional<int> semicolons_before(Cursor statement, Cursor part) {
  CXTranslationUnit unit = clang_Cursor_getTranslationUnit(statement);
  const auto start = [&](Cursor cursor) {
    CXFile file = nullptr;
    unsigned offset = 0;
    clang_getExpansionLocation(clang_getRangeStart(clang_getCursorExtent(cursor)), &file, nullptr,
                               nullptr, &offset);
    return clang_getLocationForOffset(unit, file, offset);
  };
  CXToken* tokens = nullptr;
  unsigned count = 0;
  clang_tokenize(unit, clang_getRange(start(statement), start(part)), &tokens, &count);
  std::optional<int> semicolons;
  if (count > 0 && clang_getTokenKind(tokens[0]) == CXToken_Keyword) {
    semicolons = std::ranges::count(std::span(tokens, count), ";", [&](CXToken token) {
      return text_of(clang_getTokenSpelling(unit, token));
    });
  }
  clang_disposeTokens(unit, tokens, count);
  return semicolons;
}

bool follows_name(Cursor declaration, Cursor part) {
  return clang_equalLocations(clang_getRangeEnd(clang_getCursorExtent(declaration)),
                              clang_getRangeEnd(clang_getCursorExtent(part))) != 0;
}

std::optional<std::uint64_t> constant_value(Cursor expression, kernel_cost::Type type) {
  const std::unique_ptr<void, void (*)(void*)> result(clang_Cursor_Evaluate(expression),
                                                      clang_EvalResult_dispose);
  const CXEvalResultKind kind = result ? clang_EvalResult_getKind(result.get()) : CXEval_UnExposed;
  if (kind == CXEval_Float)
    return kernel_cost::bits_of(type, clang_EvalResult_getAsDouble(result.get()));
  if (kind != CXEval_Int) return std::nullopt;
  return kernel_cost::normalised(type, clang_EvalResult_getAsUnsigned(result.get()));
}

}  // namespace reprise::harness::cost_tool
