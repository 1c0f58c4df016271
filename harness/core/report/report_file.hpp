// The report as one JSON document, which is also a Google Benchmark file.
#pragma once

#include <string>

#include "harness/core/report/record.hpp"
#include "harness/core/support/files.hpp"

namespace reprise::harness {

inline constexpr std::uintmax_t max_report_bytes = 256 << 20;

std::string format_report(const Report& report);

// A file that reprise wrote may pass max_report_bytes, as far as the memory allows.
std::string read_result_text(const Path& path);

// Throws InputError for a damaged or foreign file, or one from a later format.
Report read_report(const Path& path);

}  // namespace reprise::harness
