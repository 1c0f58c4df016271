// Which files this process reads and which it will write. No file can be both, whichever role is
// stated first.
#pragma once

#include <cstdint>
#include <vector>

#include "harness/core/support/files.hpp"

namespace reprise::harness {

// open_input() calls this. Call it for a file that a worker or another program will read.
// Throws InputError if the file is an output.
void note_input(const Path& path);
// For one that turned out to hold nothing that is needed.
void forget_input(const Path& path);

// Throws InputError if the file is an input, or cannot be written.
void claim_output(const Path& path);
// Unless its name ends in .json, a file that is there must also be empty or of that schema. So the
// source that a port was built from is safe too.
void claim_json_output(const Path& path, std::string_view schema);
// For a folder that is replaced as a whole. Throws InputError if an input lies in it.
void require_no_input_in(const Path& folder);

// The inputs that are noted from its construction on.
class InputLog {
 public:
  InputLog();
  std::vector<Path> files() const;

 private:
  std::uint64_t start_;
};

}  // namespace reprise::harness
