// Lines of text, without their ends, which may be of any system, or a byte order mark.
#pragma once

#include <optional>

#include "harness/support/files.hpp"

namespace reprise::harness {

// One at a time, so that a file of many short lines takes no more memory than its size.
class LineReader {
 public:
  // Throws InputError.
  LineReader(const Path& path, std::uintmax_t max_bytes);

  std::optional<std::string> next();
  // Of the last one, from 1.
  std::size_t number() const { return number_; }

 private:
  std::string text_;
  std::size_t start_ = 0;
  std::size_t number_ = 0;
};

// For a small file.
std::vector<std::string> read_lines(const Path& path, std::uintmax_t max_bytes);

}  // namespace reprise::harness
