// Single frames of a scene whose settings keep changing. Nothing here is checked.
#pragma once

#include "tools/view/canvas.hpp"

namespace reprise::harness::geodesic_adapter {

struct Frame {
  Array pixels;
  Values values;
  std::vector<scenes::Variable> variables;
  double seconds = 0;  // From the settings to the pixels on the host.
};

class Studio {
 public:
  Studio(std::vector<Setting> settings, std::uint64_t seed, std::unique_ptr<Canvas> canvas);

  // At a size and an accuracy that keep up with a hand, unless the settings say otherwise. The
  // scene's file is read again each time. Both throw InputError.
  Frame preview(const std::vector<Setting>& changes);
  // Writes each frame at its full size, as PNG.
  void record(const Path& folder);

  // Changes whenever the scene's file does.
  std::string scene_version() const;
  const Canvas& canvas() const { return *canvas_; }

 private:
  Options options_with(const std::vector<Setting>& changes) const;
  Array render(const Options& options);

  std::vector<Setting> settings_;
  std::uint64_t seed_;
  std::unique_ptr<Canvas> canvas_;
  std::string backdrop_name_;
  Arrays backdrop_;
};

}  // namespace reprise::harness::geodesic_adapter
