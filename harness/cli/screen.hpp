// What the commands that run cases show, and where their report goes.
#pragma once

#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "harness/run/prepared_case.hpp"
#include "harness/support/files.hpp"

namespace reprise::harness {

// One line that rewrites itself on a terminal. In a log it is printed once, unless `quiet`.
class ProgressLine {
 public:
  explicit ProgressLine(std::string prefix, bool quiet = false);
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  void show(const std::string& activity) const;

 private:
  std::string prefix_;
  bool live_;
};

// Whether this is a terminal, and NO_COLOR is not set.
bool has_colour(int descriptor);

// Standard output, unless the report goes there, or something else does and this stands `aside`.
class Screen {
 public:
  explicit Screen(std::string output, bool aside = false);

  void print(const std::string& text) const;
  void print_case(const CaseRecord& record, const Workload& workload) const;
  // Prints the summary, and writes the report unless `output` was empty.
  void deliver(const Report& report, const std::string& summary) const;
  void deliver(const std::string& text, const std::string& summary) const;

 private:
  std::string output_;
  std::ostream& stream_;
  bool colour_;
};

// Both throw InputError unless the file can be written, and would replace no input.
void require_output_file(const std::string& output, const std::vector<Path>& inputs);
void require_report_file(const std::string& output, const std::vector<PreparedCase>& cases,
                         const std::optional<std::string>& suite = std::nullopt);

}  // namespace reprise::harness
