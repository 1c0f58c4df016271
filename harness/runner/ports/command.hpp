// A port that is a program: it is given a folder of files, and adds its own.
#pragma once

#include <memory>

#include "harness/core/support/files.hpp"
#include "harness/runner/ports/port.hpp"

namespace reprise::harness {

// Where it goes in outputs/, if an output is to be read from it.
inline constexpr const char* standard_output_file = "stdout.txt";

// Writes params.json and inputs/, and makes an empty outputs/.
void lay_out_folder(const Path& folder, const PortCall& call, const Porting& porting,
                    const Arrays& inputs);

// The command fills inputs/ of the folder. Throws InputError.
void run_input_maker(const Port& maker, const Path& folder, const PortCall& call,
                     const Porting& porting);

// Its run() throws PortFailure or PortDeclined, or InputError if the command cannot be started.
// `least_seconds` is less than any hardware would need.
std::unique_ptr<Runner> make_command_runner(const Port& port, const PortCall& call,
                                            const Porting& porting, double least_seconds,
                                            const Bindings& bindings);

}  // namespace reprise::harness
