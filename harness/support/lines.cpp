#include "harness/support/lines.hpp"

#include <algorithm>

#include "harness/support/errors.hpp"

namespace reprise::harness {

LineReader::LineReader(const Path& path, std::uintmax_t max_bytes)
    : text_(read_file(path, max_bytes)) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text_.starts_with(byte_order_mark)) start_ = byte_order_mark.size();
  if (text_.find('\0') != std::string::npos)
    throw InputError("'" + path.string() + "' is not text in UTF-8");
}

std::optional<std::string> LineReader::next() {
  if (start_ > text_.size()) return std::nullopt;
  const std::size_t end = std::min(text_.find_first_of("\r\n", start_), text_.size());
  std::string line = text_.substr(start_, end - start_);
  start_ = end + (text_.compare(end, 2, "\r\n") == 0 ? 2 : 1);
  ++number_;
  return line;
}

std::vector<std::string> read_lines(const Path& path, std::uintmax_t max_bytes) {
  std::vector<std::string> lines;
  for (LineReader reader(path, max_bytes); auto line = reader.next();)
    lines.push_back(std::move(*line));
  return lines;
}

}  // namespace reprise::harness
