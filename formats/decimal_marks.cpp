#include "formats/decimal_marks.hpp"

#include <fmt/format.h>

#include "harness/core/support/errors.hpp"

namespace reprise::harness {

void DecimalMarks::note(std::string_view number) {
  const std::size_t at = number.find_first_of(".,");
  has_whole_ |= at == std::string_view::npos;
  if (at == std::string_view::npos) return;
  const std::size_t first = number.find_first_not_of("+-");
  const bool may_group = at > first && at - first <= 3 && number[first] != '0' &&
                         number.size() == at + 4 &&
                         number.find_first_not_of("0123456789", at + 1) == std::string_view::npos;
  Mark& mark = number[at] == '.' ? point_ : comma_;
  mark.is_decimal |= !may_group;
  all_end_in_zero_ &= number.ends_with('0');
  if (may_group && mark.grouped.empty()) mark.grouped = number;
}

void DecimalMarks::require_clear(const Path& path, char separator, bool are_whole) const {
  const bool doubts_point =
      point_.is_doubtful() &&
      (are_whole || comma_.is_decimal ||
       (has_whole_ && (separator == ';' || (separator != ',' && all_end_in_zero_))));
  if (!doubts_point && !comma_.is_doubtful()) return;
  throw InputError(fmt::format(
      "'{}': '{}' may have a thousands separator; write numbers with none, and decimals "
      "with a point and not three digits",
      path.string(), doubts_point ? point_.grouped : comma_.grouped));
}

}  // namespace reprise::harness
