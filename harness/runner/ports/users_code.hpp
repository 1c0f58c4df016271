// A program, a library or a function of the user's, as a port or as a reference.
#pragma once

#include <optional>

#include "harness/runner/ports/library.hpp"
#include "harness/runner/ports/port.hpp"

namespace reprise::harness {

class UsersCode {
 public:
  // A library is loaded only with `load`, which is for workers. Until then it is taken for GPU
  // code, as a function is.
  UsersCode(Port port, bool load);

  const Port& port() const { return port_; }
  Processor processor() const;

  // Throws InputError.
  void require_able(const PortCall& call) const;
  // With its work left unset. A program's files are left in `folder`, if that is not empty.
  Plan plan(const PortCall& call, const Porting& porting, const Specs& inputs,
            const std::string& folder = "") const;

 private:
  Port port_;
  std::optional<Library> library_;
};

// In memory of its own, and untimed.
Arrays run_once(const Plan& plan, Processor processor, const Arrays& inputs);
// Empty if it fails, or declines.
std::optional<Arrays> try_once(const Plan& plan, Processor processor, const Arrays& inputs);

}  // namespace reprise::harness
