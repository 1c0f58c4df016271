#include "harness/support/lines.hpp"

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/split.hpp>

#include "harness/support/errors.hpp"

namespace reprise::harness {

std::vector<std::string> read_lines(const Path& path, std::uintmax_t max_bytes) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::string text = read_file(path, max_bytes);
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  if (text.find('\0') != std::string::npos)
    throw InputError("'" + path.string() + "' is not text in UTF-8");
  boost::replace_all(text, "\r\n", "\n");
  std::vector<std::string> lines;
  return boost::split(lines, text, boost::is_any_of("\r\n"));
}

}  // namespace reprise::harness
