// The inputs of one case of a spec: drawn from the seed, read from the user's files, or made by
// their command.
#pragma once

#include "harness/runner/ports/port.hpp"
#include "harness/runner/ports/spec.hpp"

namespace reprise::harness {

// Any file that the command wrote and the spec does not describe comes as bytes, under its path.
// Throws InputError.
Arrays make_spec_inputs(const Spec& spec, const Specs& shapes, const Port& maker,
                        const PortCall& call, const Porting& porting);

}  // namespace reprise::harness
