// `validate --expected PATH --got PATH`: compare outputs that already exist.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "formats/containers.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/failure_folder.hpp"
#include "harness/cli/output_files.hpp"
#include "harness/cli/report_destination.hpp"
#include "harness/cli/screen.hpp"
#include "harness/core/agreement/error_map.hpp"
#include "harness/core/report/conclude.hpp"
#include "harness/core/support/commit.hpp"
#include "harness/core/support/file_roles.hpp"
#include "harness/core/support/host.hpp"
#include "harness/core/support/host_facts.hpp"
#include "harness/runner/ports/exchange.hpp"
#include "harness/runner/ports/stored_outputs.hpp"

namespace reprise::harness {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_pictures = 20;

std::string line_of(const Check& check) {
  if (!check.passed) return (check.undecided ? "open  " : "fail  ") + check.detail;
  if (check.error == 0)
    return fmt::format("pass  {}: {}", check.name,
                       check.reason == same_bytes ? same_bytes : "no difference");
  return fmt::format("pass  {}: error {:.2g}, limit {:.2g}, in units of its largest value",
                     check.name, check.error.value_or(0), check.limit);
}

class OutputsCheck {
 public:
  explicit OutputsCheck(const OutputsRequest& request)
      : request_(request),
        reading_{precision_named(request.precision),
                 request.allowance,
                 LineFilter(request.ignore),
                 request.dtype,
                 request.shape,
                 request.is_column_major},
        pictures_(request.keep) {
    for (const std::string& place : {request.expected, request.got}) {
      if (!fs::is_directory(place) && !fs::is_regular_file(place))
        throw InputError(fmt::format("'{}' is not a folder or a file", place));
    }
    if (fs::is_directory(request.expected) != fs::is_directory(request.got))
      throw InputError("--expected and --got must be two folders, or two files");
    if (fs::equivalent(request.expected, request.got))
      throw InputError(fmt::format("--expected and --got are the same {}",
                                   fs::is_directory(request.got) ? "folder" : "file"));
    if (fs::is_directory(request.expected)) {
      expected_.emplace(request.expected);
      got_.emplace(request.got);
    } else {
      note_input(request.expected);
      note_input(request.got);
    }
    if (request.spec.empty()) return;
    spec_ = read_spec(request.spec);
    override_with(request.allowance, request.ignore, *spec_);
  }

  RunRecord run() {
    if (spec_) {
      compare_described(*spec_);
    } else if (expected_ && got_) {
      compare_folders(*expected_, *got_);
    } else {
      take(judge_files({Path(request_.expected).filename(), request_.got, request_.expected},
                       reading_));
    }
    if (all_passed(run_.checks) && real_values_ == 0)
      take({undecided("outputs", "nothing was compared but empty files, NaN and fill values")});
    decide(run_);
    return run_;
  }

 private:
  void compare_folders(const OutputFiles& expected, const OutputFiles& got) {
    if (expected.results().empty())
      throw InputError(fmt::format("'{}' holds no output", request_.expected));
    std::map<Path, int> stems;
    for (const Path& file : expected.results()) ++stems[Path(file).replace_extension()];
    for (const Path& file : expected.results()) {
      if (reading_.is_ignored(file.string())) continue;
      const Path stem = Path(file).replace_extension();
      const std::string name = format_named(file) && stems[stem] == 1 ? stem : file;
      const Path path = request_.expected / file;
      if (!fs::exists(path)) {
        take({undecided(name, fmt::format("'{}' is a link to nothing", path.string()))});
      } else if (const std::optional<Path> found = find_in_port(got, name, file)) {
        take(judge_files({name, *found, path}, reading_));
      }
    }
  }

  void compare_described(const Spec& spec) {
    std::set<Path> compared;
    for (const auto& [name, shape] :
         specs_of(spec.outputs, Parameters(spec.parameters, request_.settings).values())) {
      const SpecArray& output = spec.outputs.at(name);
      if (output.estimated())
        throw InputError(
            fmt::format("'{}' is statistical, which takes many runs of both programs", name));
      const std::string file = file_name(name, output.layout);
      if (!expected_ && !compared.empty() && format_in(request_.expected) < FileFormat::npz)
        throw InputError("the spec has several outputs, so --expected and --got must be folders");
      const Path expected =
          *compared.insert(expected_ ? expected_->find(file) : Path(request_.expected)).first;
      if (const std::optional<Path> got =
              got_ ? find_in_port(*got_, name, file) : Path(request_.got))
        take(judge_described({name, *got, expected}, spec, shape, reading_));
    }
    for (const Path& file : expected_ ? expected_->results() : std::vector<Path>()) {
      if (!compared.contains(request_.expected / file))
        screen_.print(fmt::format("not in the spec: {}\n", printable(file)));
    }
  }

  std::optional<Path> find_in_port(const OutputFiles& got, const std::string& name,
                                   const Path& file) {
    try {
      return got.find(file);
    } catch (const InputError& error) {
      take({mismatch(name, error.what())});
      return std::nullopt;
    }
  }

  void take(const Agreements& agreements) {
    for (const auto& [check, diagnosis, picture, real_values] : agreements) {
      real_values_ += real_values;
      run_.checks.push_back(check);
      screen_.print(wrap(printable(line_of(check)), 6));
      if (check.passed && !check.detail.empty())
        screen_.print(wrap("      " + printable(check.detail), 6));
      for (const std::string& sentence : diagnosis)
        screen_.print(wrap("      " + printable(run_.diagnosis.emplace_back(sentence)), 6));
      if (!picture.empty() && pictures_left_ > 0) leave_picture(check.name, picture);
    }
  }

  // The verdict stands without it.
  void leave_picture(const std::string& name, const std::string& picture) {
    try {
      Path file = pictures_.path() / error_picture_name(name);
      if (fs::exists(file))
        file.replace_filename(error_picture_name(fmt::format("{} {}", pictures_left_, name)));
      write_atomically(file, {picture});
      --pictures_left_;
      screen_.print(fmt::format("      {} shows where\n", printable(file)));
    } catch (const InputError& error) {
      pictures_left_ = 0;
      screen_.print(wrap(fmt::format("      no picture: {}", error.what()), 6));
    }
  }

  const OutputsRequest& request_;
  Reading reading_;
  FailureFolder pictures_;
  std::size_t pictures_left_ = most_pictures;
  std::optional<OutputFiles> expected_;
  std::optional<OutputFiles> got_;
  std::optional<Spec> spec_;
  Screen screen_{request_.output == "-"};
  RunRecord run_{.impl = port_name, .role = Role::port, .processor = Processor::cpu};
  std::int64_t real_values_ = 0;
};

}  // namespace

int validate_outputs_command(const Invocation& invocation, const OutputsRequest& request) {
  OutputsCheck check(request);
  std::optional<ReportDestination> destination;
  if (!request.output.empty()) destination.emplace(request.output);
  CaseRecord record{
      .workload = "outputs", .name = "given", .repeat = invocation.command, .runs = {check.run()}};
  conclude(record);
  const Screen screen(request.output == "-");
  screen.print(
      fmt::format("\nVerdict: {}.\n", record.status == Status::pass ? "the outputs agree"
                                      : record.status == Status::fail
                                          ? "the outputs differ"
                                          : "inconclusive: what is marked `open` is not decided"));
  const EnergySource idle{.reason = "nothing was run"};
  if (destination)
    screen.print(destination->store(
        {.machine = {.no_gpu_reason = idle.reason,
                     .cpu = cpu_model(),
                     .cores = usable_cores(),
                     .gpu_energy = idle,
                     .cpu_energy = idle},
         .executable = invocation.executable,
         .command = invocation.command,
         .cases = {record},
         .users_commit = commit_of(
             {fs::is_directory(request.got) ? Path(request.got) : Path(request.got).parent_path(),
              "."})},
        /*is_whole=*/true));
  return static_cast<int>(exit_status({record}));
}

}  // namespace reprise::harness
