// The program `reprise-view` shows a scene of the workload geodesic in a browser, or records it.
#include "harness/cli/small_program.hpp"
#include "harness/workloads/geodesic/view/server.hpp"

namespace {

using namespace reprise::harness;
using namespace reprise::harness::lensing;

struct Arguments {
  std::string scene;
  std::vector<std::string> settings;
  std::string seed = "0";
  std::string save;
  int port = 8642;
  int device = 0;
  bool require_gpu = false;
};

std::unique_ptr<Canvas> choose_canvas(const Arguments& arguments) {
  try {
    if constexpr (built_with_cuda) return make_device_canvas(arguments.device);
    throw EnvironmentError("this build has no CUDA");
  } catch (const EnvironmentError& error) {
    if (arguments.require_gpu) throw;
    std::cerr << "reprise-view: using the CPU, as " << error.what() << "\n";
    return make_host_canvas();
  }
}

void view(const Arguments& arguments) {
  std::vector<Setting> settings(arguments.settings.size());
  std::ranges::transform(arguments.settings, settings.begin(), parse_setting);
  if (!arguments.scene.empty()) settings.push_back({"scene", arguments.scene});
  Studio studio(settings, parse_seed(arguments.seed), choose_canvas(arguments));
  if (!arguments.save.empty()) return studio.record(arguments.save);
  studio.preview({});  // A bad scene is refused before the server starts.
  serve(studio, arguments.port);
}

}  // namespace

int main(int argc, char** argv) {
  Arguments arguments;
  CLI::App app("Shows a black hole in a browser, and renders it again as you change the scene.");
  app.add_option("SCENE", arguments.scene, "A scene in Lua");
  app.add_option("--set", arguments.settings, "KEY=VALUE, of `reprise describe geodesic`")
      ->allow_extra_args(false);
  app.add_option("--seed", arguments.seed, "Of the stars and of math.random");
  app.add_option("--save", arguments.save, "Serve nothing, and write the frames into this folder");
  app.add_option("--port", arguments.port, "On 127.0.0.1; 0 is any free one (default: 8642)")
      ->check(CLI::Range(0, 65535));
  app.add_option("--device", arguments.device, "The GPU's number")->check(CLI::NonNegativeNumber);
  app.add_flag("--require-gpu", arguments.require_gpu, "Never fall back to the CPU");
  return run_small_program(app, "reprise-view", argc, argv, [&] { view(arguments); });
}
