// The main() of a workload's own program, with reprise's exit statuses.
#pragma once

#include <CLI/CLI.hpp>

#include <iostream>

#include "harness/core/support/errors.hpp"
#include "harness/core/support/files.hpp"
#include "harness/core/support/text.hpp"

namespace reprise::harness {

template <class Action>
int run_small_program(CLI::App& app, const char* name, int argc, char** argv,
                      const Action& action) {
  const auto complain = [&](const std::exception& error, ExitStatus status) {
    std::cerr << name << ": " << printable(error.what()) << "\n";
    return static_cast<int>(status);
  };
  try {
    app.parse(argc, argv);
    action();
    require_output_delivered();
    return 0;
  } catch (const CLI::Success& answered) {
    return app.exit(answered);
  } catch (const CLI::ParseError& error) {
    return complain(error, ExitStatus::bad_input);
  } catch (const InputError& error) {
    return complain(error, ExitStatus::bad_input);
  } catch (const std::exception& error) {
    return complain(error, ExitStatus::environment);
  }
}

}  // namespace reprise::harness
