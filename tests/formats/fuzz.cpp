// libFuzzer's entry point for the format that REPRISE_FORMAT names, in a copy of the samples'
// folder. A reader must take its input or throw InputError. See scripts/fuzz.
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>

#include <cstdlib>

#include "harness/cli/cli.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/core/support/json.hpp"
#include "harness/runner/cases/datasets.hpp"
#include "harness/runner/cases/prepared_case.hpp"
#include "harness/runner/checkpoint/run_folder.hpp"
#include "harness/runner/checkpoint/state_file.hpp"
#include "harness/runner/ports/printed_time.hpp"

namespace reprise::harness {
namespace {

using Words = std::vector<std::string>;

constexpr double max_input_bytes = 1 << 20;

std::string value_of(const std::string& option) {
  return option.substr(option.find('=') + 1);
}

// `run`, `resume` and `measure` would start workers, which the fuzzer cannot see into. So their
// reading is done in this process.
void read_as_run_does(const Words& words, const Workloads& workloads, const std::string& text) {
  if (words[1].starts_with("--suite=")) {
    const std::vector<Case> cases = read_suite(value_of(words[1]), workloads);
    if (!cases.empty()) const PreparedCase first(workloads, cases.front());
    return;
  }
  std::vector<Setting> settings;
  for (const std::string& word : std::span(words).subspan(2)) {
    Setting& setting = settings.emplace_back(parse_setting(value_of(word)));
    if (setting.value == "@") setting.value = text;
  }
  const Workload& workload = workloads.find(words[1]);
  Parameters parameters(workload.parameters, settings);
  const Problem problem = workload.prepare(Request(parameters, 1));
  if (total_bytes(problem.input_specs()) < max_input_bytes) problem.make_inputs();
}

void read_as_resume_does(const Path& sample) {
  if (sample.extension() == ".checkpoint") {
    read_state(sample);
  } else {
    RunFolder::read_run(sample.parent_path());
  }
}

void carry_out(Words words) {
  words.insert(words.begin(), "reprise");
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  const int status = run_cli(static_cast<int>(arguments.size()), arguments.data());
  if (status == static_cast<int>(ExitStatus::environment)) std::abort();
}

void try_input(const std::string& bytes) {
  static const Workloads workloads;
  static const Json format = read_json("formats.json", 1 << 20).at(std::getenv("REPRISE_FORMAT"));
  const Path sample = format.at("sample").get<std::string>();
  std::ofstream(sample, std::ios::binary) << bytes;
  Words words;
  boost::split(words, format.at("command").get<std::string>(), boost::is_space());
  if (words[0] == "run") {
    read_as_run_does(words, workloads, bytes.substr(0, bytes.find('\0')));
  } else if (words[0] == "resume") {
    read_as_resume_does(sample);
  } else if (words[0] == "measure") {
    TimePattern(value_of(words[1])).find_in({bytes}, /*wall_seconds=*/1);
  } else {
    carry_out(words);
  }
}

}  // namespace
}  // namespace reprise::harness

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  try {
    reprise::harness::try_input({data, size});
    return 0;
  } catch (const reprise::harness::InputError&) {
    return 0;
  }
}
