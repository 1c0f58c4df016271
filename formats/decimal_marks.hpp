// "9,000" and "9.000" are nine or nine thousand, and only a table's other numbers can say which.
#pragma once

#include "harness/core/support/files.hpp"

namespace reprise::harness {

class DecimalMarks {
 public:
  void note(std::string_view number);

  // Throws InputError if a mark may separate thousands. A point is trusted, unless there are
  // decimal commas, the numbers must be whole, or whole ones stand between semicolons or beside
  // round thousands.
  void require_clear(const Path& path, char separator, bool are_whole = false) const;

 private:
  struct Mark {
    bool is_doubtful() const { return !is_decimal && !grouped.empty(); }

    bool is_decimal = false;
    std::string grouped;  // The first number that has it before three digits.
  };

  Mark point_;
  Mark comma_;
  bool has_whole_ = false;
  bool all_end_in_zero_ = true;
};

}  // namespace reprise::harness
