// One implementation's state, on disk. docs/checkpoints.md gives the format.
#pragma once

#include <optional>
#include <string>

#include "harness/core/arrays/array.hpp"
#include "harness/core/arrays/merkle.hpp"
#include "harness/core/report/record.hpp"
#include "harness/core/support/files.hpp"

namespace reprise::harness {

// Whose state it is.
struct StateLabel {
  std::string workload;
  std::string problem;  // A digest of the parameters, the seed and the inputs.
  std::string impl;
  std::string source_hash;
  std::string random_stream;
  std::int64_t step = 0;
  std::int64_t steps = 0;
  std::int64_t late_steps =
      0;  // If positive, the arrays `late/NAME` are the state so many from the end.
  std::optional<std::string> side_inputs;  // Their digest. Release 1.0 kept none.
  std::vector<Setting> chosen;             // In place of defaults.
};

StateLabel label_of(const CaseRecord& record, const std::string& inputs_hash,
                    const std::string& impl);

struct State {
  StateLabel label;
  Arrays arrays;
  Digest root{};
};

struct Written {
  Digest root{};
  double hash_seconds = 0;
};

// Afterwards the file is either as it was or whole. All three throw InputError.
Written write_state(const Path& path, const StateLabel& label, const Arrays& arrays);
// Refuses a file of which any byte has changed.
State read_state(const Path& path);
// Reads only the start.
StateLabel read_label(const Path& path);

}  // namespace reprise::harness
