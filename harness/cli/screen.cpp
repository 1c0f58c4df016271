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

Screen::Screen(std::string output)
    : output_(std::move(output)),
      stream_(output_ == "-" ? std::cerr : std::cout),
      colour_(is_capable_terminal(output_ == "-" ? STDERR_FILENO : STDOUT_FILENO) &&
              std::getenv("NO_COLOR") == nullptr) {}

void Screen::print(const std::string& text) const {
  stream_ << text << std::flush;
}

void Screen::print_case(const CaseRecord& record, const Workload& workload) const {
  print(format_case(record, workload.observables.empty() ? "" : workload.observables.front().name,
                    colour_));
}

void Screen::deliver(const Report& report, const std::string& summary) const {
  print(summary);
  if (output_.empty()) return;
  const std::string text = format_report(report);
  if (output_ != "-") {
    write_atomically(output_, {text});
    print("Report: " + output_ + "\n");
  } else if (!(std::cout << text << std::flush)) {
    throw InputError("cannot write the report to standard output");
  }
}

void require_report_file(const std::string& output, const std::vector<PreparedCase>& cases,
                         const std::optional<std::string>& suite) {
  if (output == "-") return;
  require_writable(output);
  const auto protect = [&](const std::string& input) {
    if (std::error_code absent; std::filesystem::equivalent(input, output, absent)) {
      throw InputError(fmt::format("the report would overwrite the input '{}'", input));
    }
  };
  if (suite) protect(*suite);
  for (const PreparedCase& prepared : cases) std::ranges::for_each(prepared.input_files(), protect);
}

}  // namespace reprise::harness
