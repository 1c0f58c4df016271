#pragma once

#include <span>
#include <string>
#include <vector>

#include "harness/arrays/text_table.hpp"

namespace reprise::harness::radiography {

// Finite numbers from a text or .npy file. Throws InputError, which says that a row must be `form`,
// unless all rows have one of these widths. A single row may also come as a list.
class Table {
 public:
  Table(const std::string& path, const std::vector<std::int64_t>& widths, const std::string& form);

  std::int64_t rows() const { return table_.values.spec().count() / width_; }
  std::span<const double> operator[](std::int64_t row) const {
    return table_.values.values<double>().subspan(row * width_, width_);
  }
  // Throws InputError with the file and the row, unless `holds`.
  void require(bool holds, std::int64_t row, const std::string& otherwise) const;
  // Throws InputError if the header has one of these names in another column.
  void require_order(const std::vector<std::string>& names) const;

 private:
  std::string path_;
  TextTable table_;
  std::int64_t width_ = 0;
};

}  // namespace reprise::harness::radiography
