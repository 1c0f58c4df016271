// "9,000" is nine or nine thousand, and only a table's other numbers can say which.
#pragma once

#include <string>
#include <string_view>

#include "harness/support/files.hpp"

namespace reprise::harness {

class DecimalMarks {
 public:
  void note(std::string_view number);

  // Throws InputError if a mark may separate thousands. A point is trusted, unless the table has
  // decimal commas or is one of whole numbers.
  void require_clear(const Path& path, bool are_whole = false) const;

 private:
  struct Mark {
    bool is_doubtful() const { return !is_decimal && !grouped.empty(); }

    bool is_decimal = false;
    std::string grouped;  // The first number that has it before three digits.
  };

  Mark point_;
  Mark comma_;
};

}  // namespace reprise::harness
