// An array in a file, which is read a block at a time.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "harness/core/arrays/array.hpp"

namespace reprise::harness {

struct Variable {
  std::string name;  // Its path in the file, or PATH@NAME for an attribute. Empty in a .npy file.
  ArraySpec spec;
  bool is_column_major = false;
  // A list of elements, in the order in which they are stored: all of them, or one of blocks_of().
  // Throws InputError.
  std::function<Array(std::int64_t first, std::int64_t count)> read;
  std::int64_t compressed_rows =
      0;                      // How many indices of the first axis are compressed together, if any.
  std::vector<double> fills;  // Values that the file declares to mean "no value".
  bool is_text = false;
  double packing_step = 0;  // Of a variable that is stored as scaled integers.
  // Set for one of a type that has no array, with a digest of its bytes if that is known.
  std::string unreadable;
  std::string digest;
  std::vector<std::string> axis_names;  // If the file has them.

  bool is_attribute() const { return name.find('@') != std::string::npos; }
  Shape stored_shape() const;
};

using Variables = std::vector<Variable>;

Variable in_memory(std::string name, const Array& array);
Variable of_text(std::string name, std::string_view text);
// A line for each, without the zeros and spaces that pad it.
Variable of_strings(std::string name, const std::vector<std::string>& strings);
std::vector<std::string> strings_in(std::string_view letters, std::size_t length);

// In C order.
Array read_whole(const Variable& variable);

struct Block {
  std::int64_t first = 0;
  std::int64_t count = 0;
};

// Some millions of elements each, and each a box of the array.
std::vector<Block> blocks_of(const Shape& shape, std::int64_t compressed_rows = 0);

// A block as HDF5 and NetCDF want it.
template <class Index>
struct Box {
  Box(const Shape& shape, Block block) : start(shape.size()), extent(shape.size()) {
    for (std::size_t axis = shape.size(); axis-- > 0;) {
      start[axis] = block.first % shape[axis];
      extent[axis] = std::min(shape[axis], block.count);
      block = {block.first / shape[axis], block.count / static_cast<std::int64_t>(extent[axis])};
    }
  }

  std::vector<Index> start;
  std::vector<Index> extent;
};

// Gives `variable` what its attributes say by the CF conventions, and adds it and the others to
// `all`.
void add_with_attributes(Variable variable, const Arrays& attributes, Variables& all);
void add_attributes(const std::string& owner, const Arrays& attributes, Variables& all);

}  // namespace reprise::harness
