// For a Stepper whose state is partly in its bound arrays.
#pragma once

#include "harness/core/support/errors.hpp"
#include "harness/core/workload/runner.hpp"

namespace reprise::harness {

inline Arrays download(const Bindings& bindings, const Views& views) {
  Arrays arrays;
  for (const auto& [name, view] : views) {
    const Array& copy = arrays.emplace(name, view.spec).first->second;
    if (view.spec.count() > 0) bindings.copy(copy.data(), view.data, view.spec.bytes());
  }
  return arrays;
}

inline void upload(const Bindings& bindings, const Arrays& arrays, const Views& views) {
  for (const auto& [name, view] : views) {
    if (!arrays.contains(name) || arrays.at(name).spec() != view.spec)
      throw InputError("the saved state's " + name + " is not " + view.spec.text());
    if (view.spec.count() > 0) bindings.copy(view.data, arrays.at(name).data(), view.spec.bytes());
  }
}

}  // namespace reprise::harness
