// The program `reprise-jit` prints what a formula becomes at each stage. It needs no GPU.

#include <iostream>

#include "harness/workloads/jit/setup.hpp"
#include "tools/common/small_program.hpp"
#ifdef REPRISE_CUDA
#include "gpu/jit/map.hpp"
#endif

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
  Parameters parameters(jit_adapter::parameters(), settings);
  const jit_adapter::Setup setup(parameters, 0);
  if (options.stage == "tree") return setup.compiled().tree;
  if (options.stage == "program") return setup.program().text();
#ifdef REPRISE_CUDA
  std::string source = gpu::map_source(setup.program(), setup.sides());
  if (options.stage == "source") return source;
  if (options.stage == "ptx") return gpu::compile_ptx(source, options.architecture);
  gpu::KernelCache cache(gpu::KernelCache::usual_folder());
  const std::size_t bytes = cache.cubin(source, options.architecture).size();
  return std::to_string(bytes) + " bytes, from the " +
         (cache.last_origin() == gpu::KernelCache::Origin::disk ? "disk\n" : "compiler\n");
#else
  throw EnvironmentError("this build has no CUDA, so it prints only the tree and the program");
#endif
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
