#include "harness/cli/screen.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>

#include "harness/report/report_file.hpp"
#include "harness/report/table.hpp"
#include "harness/support/errors.hpp"

namespace reprise::harness {
namespace {

constexpr auto erase = "\r\033[K";

bool is_capable_terminal(int descriptor) {
  const char* kind = std::getenv("TERM");
  return isatty(descriptor) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

}  // namespace

ProgressLine::ProgressLine(std::string prefix, bool quiet)
    : prefix_(std::move(prefix)), live_(is_capable_terminal(STDERR_FILENO)) {
  if (!live_ && !quiet) std::cerr << prefix_ << "\n";
  show("");
}

ProgressLine::~ProgressLine() {
  std::cerr << (live_ ? erase : "");
}

void ProgressLine::show(const std::string& activity) const {
  if (live_) std::cerr << fmt::format("{}{:.79}", erase, prefix_ + " " + activity);
}

bool has_colour(int descriptor) {
  return is_capable_terminal(descriptor) && std::getenv("NO_COLOR") == nullptr;
}

Screen::Screen(std::string output, bool aside)
    : output_(std::move(output)),
      stream_(aside || output_ == "-" ? std::cerr : std::cout),
      colour_(has_colour(&stream_ == &std::cerr ? STDERR_FILENO : STDOUT_FILENO)) {}

void Screen::print(const std::string& text) const {
  stream_ << text << std::flush;
}

void Screen::print_case(const CaseRecord& record, const Workload& workload) const {
  print(format_case(record, workload.observables.empty() ? "" : workload.observables.front().name,
                    colour_, workload.also_shown));
}

void Screen::deliver(const Report& report, const std::string& summary) const {
  deliver(output_.empty() ? "" : format_report(report), summary);
}

void Screen::deliver(const std::string& text, const std::string& summary) const {
  print(summary);
  if (output_.empty()) return;
  if (output_ != "-") {
    write_atomically(output_, {text});
    print("Report: " + output_ + "\n");
  } else if (!(std::cout << text << std::flush)) {
    throw InputError("cannot write the report to standard output");
  }
}

void require_output_file(const std::string& output, const std::vector<Path>& inputs) {
  require_writable(output);
  for (const Path& input : inputs) {
    if (std::error_code absent; std::filesystem::equivalent(input, output, absent)) {
      throw InputError(fmt::format("the report would overwrite the input '{}'", input.string()));
    }
  }
}

void require_report_file(const std::string& output, const std::vector<PreparedCase>& cases,
                         const std::optional<std::string>& suite) {
  if (output == "-") return;
  std::vector<Path> inputs;
  if (suite) inputs.emplace_back(*suite);
  for (const PreparedCase& prepared : cases) {
    std::ranges::copy(prepared.input_files(), std::back_inserter(inputs));
  }
  require_output_file(output, inputs);
}

}  // namespace reprise::harness
