// What passes between the supervisor and a worker: one job in, and a line for each update out.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "harness/runner/cases/job.hpp"
#include "harness/runner/run/case_runner.hpp"

namespace reprise::harness {

inline constexpr const char* worker_argument = "--worker";
// Not standard output, which a library or a kernel may print to.
inline constexpr int update_descriptor = 3;

// Each update replaces the one before.
struct Update {
  std::optional<CaseRecord> record;
  Activity activity;
  std::optional<Machine> machine;
  std::optional<std::string> bad_input;
  std::optional<std::string> error;
  bool final = false;
};

// In CBOR, which unlike JSON text can hold any file name.
std::string encode(const Job& job);
Job decode_job(std::string_view bytes);

// One line of JSON, without its newline.
std::string encode(const Update& update);
Update decode_update(std::string_view line);

}  // namespace reprise::harness
