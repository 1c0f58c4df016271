// Repeats a short call of a formula on NumPy's arrays, whose time would otherwise go into finding
// their framework, types and device.
#pragma once

#include <nanobind/nanobind.h>

#include <vector>

#include "reference/jit/program.hpp"

namespace reprise::python {

namespace nb = nanobind;

class Shortcut {
 public:
  // Of a call that was made. `arguments` are in the program's order, and are real numbers or
  // NumPy's arrays just as it takes them.
  Shortcut(jit::Program program, jit::Sides sides, const nb::dict& arguments, nb::handle result);

  // It keeps the GIL, and uses one core.
  static bool suits(const jit::Program& program, jit::Sides sides) {
    return jit::Data{sides}.count() * std::ssize(program.code) <= 1 << 19;
  }

  // The result, or None if these arguments are of other kinds.
  nb::object operator()(const nb::dict& arguments) const;

 private:
  struct Parameter {
    nb::object name;
    nb::object dtype;  // Null for a number.
  };

  // Null, unless it is such an array, in C order.
  const void* memory_of(nb::handle array, nb::handle dtype) const;

  jit::Program program_;
  jit::Sides sides_;
  std::vector<Parameter> parameters_;
  std::vector<Py_ssize_t> shape_;  // Of each array.
  nb::object array_type_;
  nb::object result_shape_;
  nb::object result_dtype_;
  nb::object empty_ = nb::module_::import_("numpy").attr("empty");
  nb::object dtype_attribute_ = nb::steal(PyUnicode_InternFromString("dtype"));
};

}  // namespace reprise::python
