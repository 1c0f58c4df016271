// The program `reprise-view` shows a scene of the workload geodesic in a browser, or records it.
#include "tools/common/gpu_choice.hpp"
#include "tools/common/small_program.hpp"
#include "tools/view/server.hpp"

namespace {

using namespace reprise::harness;
using namespace reprise::harness::geodesic_adapter;

struct Arguments {
  std::string scene;
  std::vector<std::string> settings;
  std::string seed = "0";
  std::string save;
  int port = 8642;
  GpuChoice gpu;
};

std::unique_ptr<Canvas> choose_canvas(const GpuChoice& gpu) {
  return gpu.select("reprise-view") ? make_device_canvas(gpu.device) : make_host_canvas();
}

void view(const Arguments& arguments) {
  std::vector<Setting> settings(arguments.settings.size());
  std::ranges::transform(arguments.settings, settings.begin(), parse_setting);
  if (!arguments.scene.empty()) settings.push_back({"scene", arguments.scene});
  Studio studio(settings, parse_seed(arguments.seed), choose_canvas(arguments.gpu));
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
  arguments.gpu.add_to(app);
  return run_small_program(app, "reprise-view", argc, argv, [&] { view(arguments); });
}
