// Goes through arrays of any type and size as small pieces of FP64.
#pragma once

#include <functional>
#include <span>

#include "harness/core/arrays/variable.hpp"

namespace reprise::harness {

// A declared fill value comes as an infinity.
struct Piece {
  std::int64_t first = 0;          // Its position, in the order in which the elements are stored.
  std::span<const double> values;  // The expected ones; of complex numbers, their magnitudes.
  // Positive away from zero. It is 0 where NaN or infinities match, and infinite where they do not.
  std::span<const double> errors;
};

enum class Order { any, ascending };

// Both have one shape and one order. Without `got`, there are no errors. With Order::any, several
// threads call `visit` at once.
void for_pieces(const Variable* got, const Variable& expected, Order order,
                const std::function<void(const Piece&)>& visit);

// Single elements. It keeps the block that it read last.
class Cursor {
 public:
  explicit Cursor(const Variable& variable)
      : variable_(variable), blocks_(blocks_of(variable.stored_shape())) {}

  std::complex<double> at(std::int64_t position);
  // As an array of its own type.
  Array element(std::int64_t position);
  bool holds_all() const { return blocks_.size() == 1; }

 private:
  void load(std::int64_t position);

  const Variable& variable_;
  std::vector<Block> blocks_;
  Block loaded_;
  std::optional<Array> values_;
};

}  // namespace reprise::harness
