#include "harness/core/arrays/variable.hpp"

#include <algorithm>
#include <cmath>

namespace reprise::harness {
namespace {

constexpr std::int64_t block_elements = 1 << 22;

void unpack(Variable& variable, double step, double offset) {
  variable.read = [packed = variable.read, fills = variable.fills, step, offset](
                      std::int64_t first, std::int64_t count) {
    const Array values = packed(first, count).converted(DType::f64);
    for (double& value : values.values<double>())
      value = std::ranges::count(fills, value) > 0 ? NAN : value * step + offset;
    return values;
  };
  variable.spec.dtype = DType::f64;
  variable.fills.clear();
  variable.packing_step = std::abs(step);
}

}  // namespace

Shape Variable::stored_shape() const {
  return is_column_major ? Shape(spec.shape.rbegin(), spec.shape.rend()) : spec.shape;
}

Variable in_memory(std::string name, const Array& array) {
  const auto read = [array](std::int64_t first, std::int64_t count) {
    const DType dtype = array.spec().dtype;
    if (count == array.spec().count()) return array.reshaped({count});
    return Array::copy_of({{dtype, {count}}, array.data() + first * element_bytes(dtype)});
  };
  return {.name = std::move(name), .spec = array.spec(), .read = read};
}

Variable of_text(std::string name, std::string_view text) {
  const Array letters({DType::u8, {std::ssize(text)}});
  std::ranges::copy(text, letters.data());
  return in_memory(std::move(name), letters);
}

Variable of_strings(std::string name, const std::vector<std::string>& strings) {
  std::string text;
  for (const std::string& padded : strings) {
    const std::string_view string = padded.c_str();
    text.append(string.substr(0, string.find_last_not_of(' ') + 1)) += '\n';
  }
  Variable variable = of_text(std::move(name), text);
  variable.is_text = true;
  return variable;
}

std::vector<std::string> strings_in(std::string_view letters, std::size_t length) {
  std::vector<std::string> strings;
  for (std::size_t start = 0; start < letters.size(); start += length)
    strings.emplace_back(letters.substr(start, length));
  return strings;
}

Array read_whole(const Variable& variable) {
  const ArraySpec& spec = variable.spec;
  if (spec.count() == 0) return Array(spec);
  if (!variable.is_column_major || spec.shape.size() < 2)
    return variable.read(0, spec.count()).reshaped(spec.shape);
  // A block at a time, so that no second copy is needed.
  Array whole(spec);
  const std::int64_t width = element_bytes(spec.dtype);
  for (const Block block : blocks_of(variable.stored_shape())) {
    const Box<std::int64_t> box(variable.stored_shape(), block);
    const Array part = reverse_axes(variable.read(block.first, block.count).reshaped(box.extent));
    const std::int64_t run = box.extent.front();
    for (std::int64_t from = 0; from < block.count; from += run) {
      std::int64_t to = 0;
      std::int64_t stride = 1;
      std::int64_t rest = from;
      for (std::size_t axis = 0; axis < box.start.size(); ++axis) {
        to += (box.start[axis] + rest % box.extent[axis]) * stride;
        rest /= box.extent[axis];
        stride *= spec.shape[spec.shape.size() - 1 - axis];
      }
      std::copy_n(part.data() + from * width, run * width, whole.data() + to * width);
    }
  }
  return whole;
}

std::vector<Block> blocks_of(const Shape& shape, std::int64_t compressed_rows) {
  const std::int64_t total = ArraySpec{DType::u8, shape}.count();
  std::int64_t row = 1;  // The most trailing axes that fit a block, and those with one more.
  std::int64_t span = 1;
  for (auto side = shape.rbegin(); side != shape.rend() && span <= block_elements; ++side) {
    row = span;
    span *= *side;
  }
  std::int64_t most = block_elements / row * row;
  // A chunk that two blocks share is decompressed twice.
  if (const std::int64_t slab =
          compressed_rows > 0 && total > block_elements ? total / shape[0] * compressed_rows : 0;
      slab > 0 && 2 * slab <= total) {
    most = std::max<std::int64_t>(1, block_elements / slab) * slab;
    span = total;
  }
  std::vector<Block> blocks;
  for (std::int64_t first = 0; first < total; first += blocks.back().count)
    blocks.push_back({first, std::min(most, span - first % span)});
  return blocks;
}

void add_attributes(const std::string& owner, const Arrays& attributes, Variables& all) {
  for (const auto& [name, values] : attributes) {
    if (!name.starts_with('_'))
      all.push_back(in_memory(std::string(owner).append("@").append(name), values));
  }
}

void add_with_attributes(Variable variable, const Arrays& attributes, Variables& all) {
  Arrays others = attributes;
  const auto take = [&](const char* name) {
    std::vector<double> values;
    const auto attribute = others.extract(name);
    for (std::int64_t i = 0; attribute && i < attribute.mapped().spec().count(); ++i)
      values.push_back(attribute.mapped().at(i).real());
    return values;
  };
  for (const char* name : {"_FillValue", "missing_value"}) {
    for (const double fill : take(name))
      variable.fills.push_back(variable.spec.dtype == DType::f32 ? static_cast<float>(fill) : fill);
  }
  if (is_integer(variable.spec.dtype) && variable.unreadable.empty() &&
      others.contains("scale_factor")) {
    const std::vector<double> step = take("scale_factor");
    const std::vector<double> offset = take("add_offset");
    unpack(variable, step.empty() ? 1 : step[0], offset.empty() ? 0 : offset[0]);
  }
  all.push_back(std::move(variable));
  add_attributes(std::string(all.back().name), others, all);
}

}  // namespace reprise::harness
