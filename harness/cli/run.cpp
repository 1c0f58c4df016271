// `run`: refuse what can be refused, run the cases, and write the report.
#include <fmt/format.h>

#include <iostream>

#include "harness/cli/batch.hpp"
#include "harness/report/table.hpp"
#include "harness/support/errors.hpp"

namespace reprise::harness {
namespace {

void require_save_folder(const RunRequest& request, const std::vector<PreparedCase>& cases) {
  if (request.options.save.empty()) return;
  if (cases.size() != 1) {
    throw InputError(fmt::format("--save needs one case, and {} are selected: use --case or --set",
                                 cases.size()));
  }
  make_folder(request.options.save);
  require_writable(Path(request.options.save) / "trial");
}

}  // namespace

int run_command(const Invocation& invocation, const RunRequest& request) {
  std::vector<PreparedCase> cases = prepare_cases(
      invocation.workloads, select_cases(request.selection, invocation.workloads), request);
  require_save_folder(request, cases);
  require_report_file(request.output, cases, suite_file(request.selection));
  Batch batch(invocation, request, std::move(cases));

  const Screen screen(request.output);
  screen.print(format_machine(batch.report().machine));
  if (!request.options.baselines && !request.options.once && !batch.report().machine.gpu)
    std::cerr << "warning: nothing runs on a GPU, so --no-baselines leaves nothing to time\n";
  batch.run(std::bind_front(&Screen::print_case, &screen));
  if (batch.has_news()) screen.deliver(batch.report(), format_summary(batch.report()));
  return batch.exit_status();
}

}  // namespace reprise::harness
