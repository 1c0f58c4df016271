#include "harness/runner/ports/users_code.hpp"

#include <fmt/format.h>

#include "harness/core/support/errors.hpp"
#include "harness/runner/ports/command.hpp"
#include "harness/runner/ports/function.hpp"
#include "harness/runner/rigs/rig.hpp"

namespace reprise::harness {
namespace {

// Over ten times an H100's memory.
constexpr double impossible_bytes_per_second = 5e13;

}  // namespace

UsersCode::UsersCode(Port port, bool load) : port_(std::move(port)) {
  if (port_.is_library() && load) library_.emplace(Path(port_.directory) / port_.program);
}

Processor UsersCode::processor() const {
  if (library_) return library_->processor();
  if (port_.function) return port_.function->processor();
  return port_.is_program() ? Processor::cpu : Processor::gpu;
}

void UsersCode::require_able(const PortCall& call) const {
  for (const auto& [name, spec] : call.outputs) {
    if (port_.is_library() && !spec.is_known())
      throw InputError(
          fmt::format("a library writes only arrays of a known shape, and '{}' is none: give it "
                      "the largest length, and a count beside it",
                      name));
  }
}

Plan UsersCode::plan(const PortCall& call, const Porting& porting, const Specs& inputs,
                     const std::string& folder) const {
  Plan plan{.outputs = call.outputs,
            .synchronises = library_ && library_->synchronises(),
            .calling = library_ ? Calling::direct : Calling::program};
  std::erase_if(plan.outputs, [](const auto& output) { return !output.second.is_known(); });
  if (port_.function) {
    plan.calling = Calling::function;
    plan.set_up = [=, function = port_.function](const Bindings& bindings) {
      return function->make_runner(call, porting, bindings.inputs);
    };
    return plan;
  }
  Port port = port_;
  port.folder = folder;
  plan.set_up = [=, library = library_,
                 least_seconds =
                     total_bytes(inputs) / impossible_bytes_per_second](const Bindings& bindings) {
    return library ? library->make_runner(call, bindings)
                   : make_command_runner(port, call, porting, least_seconds, bindings);
  };
  return plan;
}

Arrays run_once(const Plan& plan, Processor processor, const Arrays& inputs) {
  const std::unique_ptr<Rig> rig = make_rig(processor, plan, inputs, Units());
  rig->poison_outputs();
  rig->runner().run();
  rig->wait();
  return rig->outputs();
}

std::optional<Arrays> try_once(const Plan& plan, Processor processor, const Arrays& inputs) {
  try {
    return run_once(plan, processor, inputs);
  } catch (const PortFailure&) {
    return std::nullopt;
  } catch (const PortDeclined&) {
    return std::nullopt;
  }
}

}  // namespace reprise::harness
