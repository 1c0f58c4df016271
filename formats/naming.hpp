#pragma once

#include "harness/core/support/errors.hpp"
#include "harness/core/support/files.hpp"

namespace reprise::harness {

// Runs `action`, and adds the file's name to an InputError that lacks it.
template <class Action>
auto naming(const std::string& verb, const Path& path, const Action& action) {
  try {
    return action();
  } catch (const InputError& error) {
    const std::string name = "'" + path.string() + "'";
    if (std::string_view(error.what()).find(name) != std::string_view::npos) throw;
    throw InputError("cannot " + verb + " " + name + ": " + error.what());
  }
}

}  // namespace reprise::harness
