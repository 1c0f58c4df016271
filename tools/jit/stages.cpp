// The program `reprise-jit` prints what a formula becomes at each stage. It needs no GPU.

#include <iostream>

#include "harness/workloads/jit/setup.hpp"
#include "tools/common/small_program.hpp"
#include "tools/jit/cuda_stages.hpp"

namespace {

using namespace reprise;
using namespace reprise::harness;

struct Options {
  std::string stage;
  std::vector<std::string> settings;
  int architecture = 90;
};

std::string stage_text(const Options& options) {
  std::vector<Setting> settings(options.settings.size());
  std::ranges::transform(options.settings, settings.begin(), parse_setting);
  const jit_adapter::Setup setup(request_for<jit_adapter::Params>(settings));
  if (options.stage == "tree") return setup.compiled.tree;
  if (options.stage == "program") return setup.program().text();
  return cuda_stage(options.stage, setup.program(), setup.sides(), options.architecture);
}

}  // namespace

int main(int argc, char** argv) {
  Options options;
  CLI::App app("Prints a stage of a formula's compilation.");
  app.add_option("STAGE", options.stage, "`cache` compiles it into the cache, and prints its size")
      ->required()
      ->check(CLI::IsMember({"tree", "program", "source", "ptx", "cache"}));
  app.add_option("--set", options.settings, "KEY=VALUE, as for `reprise run jit`")
      ->allow_extra_args(false);
  app.add_option("--arch", options.architecture, "The compute capability (default 90)");
  return run_small_program(app, "reprise-jit", argc, argv,
                           [&] { std::cout << stage_text(options); });
}
