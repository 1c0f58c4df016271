// reprise-lower: prints the kernels of a .cu file in miniCUDA. It is a program of its own so that
// `reprise` need not load LLVM, and survives a crash of the compiler.
#include "tools/common/small_program.hpp"
#include "tools/cost/lowering/unit.hpp"

int main(int argc, char** argv) {
  using namespace reprise::harness;
  using namespace cost_tool;
  CLI::App app("Lowers CUDA kernels for `reprise cost`, which is the command to use.",
               "reprise-lower");
  SourceRequest request;
  app.add_option("FILE", request.file)->required();
  app.add_option("--include", request.includes)->allow_extra_args(false);
  app.add_option("--define", request.defines)->allow_extra_args(false);
  app.add_option("--instance", request.instances)->allow_extra_args(false);
  return run_small_program(app, "reprise-lower", argc, argv,
                           [&] { std::cout << to_lines(lower_unit(request)); });
}
