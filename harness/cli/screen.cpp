#include "harness/cli/screen.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <iostream>

#include "harness/core/report/table.hpp"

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

Screen::Screen(bool aside)
    : stream_(aside ? std::cerr : std::cout),
      colour_(has_colour(aside ? STDERR_FILENO : STDOUT_FILENO)) {}

void Screen::print(const std::string& text) const {
  stream_ << text << std::flush;
}

void Screen::print_case(const CaseRecord& record, const Workload& workload) const {
  print(format_case(record, workload.observables.empty() ? "" : workload.observables.front().name,
                    colour_, workload.also_shown));
}

}  // namespace reprise::harness
