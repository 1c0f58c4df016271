// A port that is a shared library with the interface of include/reprise_port.h.
#pragma once

#include <memory>
#include <string>

#include "harness/runner/ports/port.hpp"
#include "include/reprise_port.h"

namespace reprise::harness {

class Library {
 public:
  // It stays loaded until the worker ends, as it may have left threads. Throws InputError.
  explicit Library(const std::string& path);

  Processor processor() const;
  bool synchronises() const;

  // Both this and the runner throw PortFailure or PortDeclined.
  std::unique_ptr<Runner> make_runner(const PortCall& call, const Bindings& bindings) const;

 private:
  const reprise_port* port_ = nullptr;
};

}  // namespace reprise::harness
