// The blocks that a study's page and its brief are made of.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "harness/runner/render/study.hpp"

namespace reprise::harness::render {

using Blocks = std::vector<Block>;

inline constexpr std::array all_scopes{TimeScope::wall, TimeScope::span, TimeScope::kernel,
                                       TimeScope::printed};

// Whether its time may be shown as a result: it passed, or it is not one that is checked.
bool time_counts(const RunRecord& run);
// Those at which some run of the case has a time of its own.
std::vector<TimeScope> scopes_in(const CaseRecord& record);
// Empty if it cannot be had.
std::optional<Timing> time_if_any(const RunRecord& run, TimeScope scope);

// The implementations that are wrong or crashed, and the cases that failed with none to blame.
std::vector<std::string> failed_in(const Trial& trial);
// Whatever did not pass, once, with its diagnosis and a command that shows it again.
Blocks fault_blocks(const Trial& trial);

Table times_table(const CaseRecord& record);
Table checks_table(const CaseRecord& record);
Table kernels_table(const CaseRecord& record, const RunRecord& traced);
Table times_side_by_side(const std::vector<Trial>& trials, TimeScope scope);

// Time against size, and against a sweep's error and its setting.
Gallery study_charts(const Trial& trial);

Table machines_table(const std::vector<Trial>& trials);
// In their study's file, programs, sizes and inputs, as sentences.
std::vector<std::string> differences_between(const std::vector<Trial>& trials);
// A sentence, unless all runs were of the file that is judged.
std::optional<std::string> edit_of_the_study(const Study& study, const Trial& trial);
// The machine, the versions, the commands and the digests.
Blocks origin_blocks(const Study& study, const Trial& trial);
std::string command_to_repeat(const StudyFile& file, const Trial& trial);

}  // namespace reprise::harness::render
