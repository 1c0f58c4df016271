#include "python/_reprise/kernels/jit_shortcut.hpp"

#include <algorithm>
#include <bit>
#include <span>

#include "reference/jit/map.hpp"

namespace reprise::python {
namespace {

// It is several times quicker to get than a DLPack capsule.
struct Buffer : Py_buffer {
  explicit Buffer(nb::handle array) : Py_buffer() {
    if (PyObject_GetBuffer(array.ptr(), this, PyBUF_STRIDES) != 0) throw nb::python_error();
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { PyBuffer_Release(this); }

  std::span<const Py_ssize_t> extents() const { return {shape, static_cast<std::size_t>(ndim)}; }
};

}  // namespace

Shortcut::Shortcut(jit::Program program, jit::Sides sides, const nb::dict& arguments,
                   nb::handle result)
    : program_(std::move(program)),
      sides_(sides),
      array_type_(nb::borrow(result.type())),
      result_shape_(result.attr("shape")),
      result_dtype_(result.attr("dtype")) {
  for (const auto [name, value] : arguments) {
    Parameter& parameter = parameters_.emplace_back(nb::borrow(name));
    if (!value.type().is(array_type_)) continue;
    parameter.dtype = value.attr("dtype");
    const Buffer buffer(value);
    shape_.assign(buffer.extents().begin(), buffer.extents().end());
  }
}

const void* Shortcut::memory_of(nb::handle array, nb::handle dtype) const {
  if (!array.type().is(array_type_) || !nb::getattr(array, dtype_attribute_).is(dtype))
    return nullptr;
  const Buffer buffer(array);
  const bool fits = std::ranges::equal(buffer.extents(), shape_) &&
                    PyBuffer_IsContiguous(&buffer, 'C') != 0 &&
                    std::bit_cast<std::uintptr_t>(buffer.buf) % buffer.itemsize == 0;
  return fits ? buffer.buf : nullptr;
}

nb::object Shortcut::operator()(const nb::dict& arguments) const {
  if (arguments.size() != parameters_.size()) return nb::none();
  jit::Data data{sides_};
  data.arrays.reserve(program_.arrays.size());
  for (const auto& [name, dtype] : parameters_) {
    PyObject* value = PyDict_GetItem(arguments.ptr(), name.ptr());
    if (value == nullptr) return nb::none();
    if (dtype.is_valid()) {
      if (data.arrays.emplace_back(memory_of(value, dtype)) == nullptr) return nb::none();
    } else if ((PyFloat_Check(value) == 0 && PyLong_CheckExact(value) == 0) ||
               !nb::try_cast(nb::handle(value), data.scalars.emplace_back())) {
      return nb::none();
    }
  }
  nb::object result = empty_(result_shape_, result_dtype_);
  const Buffer written(result);
  reference::map(program_, data, written.buf, {}, jit::Maths::packed);
  if (written.ndim == 0) return result[nb::tuple()];
  return result;
}

}  // namespace reprise::python
