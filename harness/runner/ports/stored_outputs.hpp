// Compares two files of results, whatever their formats.
#pragma once

#include "formats/line_filter.hpp"
#include "harness/core/agreement/array_check.hpp"
#include "harness/runner/ports/spec.hpp"

namespace reprise::harness {

inline constexpr const char* same_bytes = "the same bytes";

// What the user says of the files.
struct Reading {
  std::optional<DType> precision;
  Allowance allowance;
  LineFilter is_ignored;
  // Of raw files.
  std::optional<DType> dtype;
  Shape shape;
  std::optional<bool> is_column_major;
};

struct FilePair {
  std::string name;
  Path got;
  Path expected;
};

// What cannot be read is compared by its bytes.
Agreements judge_files(const FilePair& files, const Reading& reading);

// Of an output that a spec describes. Throws InputError if the expected file does not fit it.
Agreements judge_described(const FilePair& files, const Spec& spec, const ArraySpec& shape,
                           const Reading& reading);

Agreement judge_bytes(const FilePair& files, const std::string& why_unread);

}  // namespace reprise::harness
