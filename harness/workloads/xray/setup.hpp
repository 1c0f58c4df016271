// One case: the scene, the scan and its arrays.
#pragma once

#include "harness/core/arrays/array_file.hpp"
#include "harness/core/workload/workload.hpp"
#include "harness/workloads/xray/params.hpp"
#include "reference/xray/projector.hpp"

namespace reprise::harness::xray_adapter {

namespace input {
inline constexpr Input<xray::Vec, double> vertices{"vertices", "Of all meshes, welded"};
inline constexpr Input<xray::Face, std::int32_t> faces{
    "faces", "Three vertices each, anticlockwise from outside"};
inline constexpr Input<xray::View, double> vectors{
    "vectors", "ASTRA's 12 numbers for each view, whatever the geometry"};
inline constexpr Input<float> voxels{"voxels", "With `volume`, that file's values as (z, y, x)"};
inline constexpr Input<float> measured{"measured", "With `measured`, the projections to match"};
}  // namespace input

inline constexpr Output<float> projections{
    "projections", "Line integrals, or -ln of the intensity, as [row][view][col]"};
inline constexpr Output<std::uint8_t> leaks{"leaks",
                                            "With an open mesh, 1 for each pixel that leaks"};
inline constexpr Output<xray::Vec, double> gradient{"gradient",
                                                    "Of the loss, for each row of vertices.npy"};
inline constexpr Output<std::int64_t> lost{
    "lost", "With refraction, each view's rays that passed max_hits"};

// Both take what a NamedArray does.
xray::Inputs inputs_in(const auto& holder) {
  return {input::vertices(holder).data(), input::faces(holder).data(), input::voxels(holder).data(),
          input::measured(holder).data()};
}
xray::Outputs outputs_in(const auto& holder) {
  return {projections(holder).data(), leaks(holder).data(), gradient(holder).data(),
          lost(holder).data()};
}

inline std::vector<std::int64_t> list_of(const Units& units) {
  std::vector<std::int64_t> views(units.size());
  for (std::int64_t i = 0; std::int64_t& view : views) view = units[i++];
  return views;
}

inline constexpr const char* cannot_refract = "its rays are straight";

class Setup : public Params {
 public:
  // Throws InputError.
  explicit Setup(const Request& request);
  void declare(Problem& problem) const;

  int parts() const { return static_cast<int>(scene.parts.size()); }
  bool refracts() const { return mode == Mode::refraction; }
  ArraySpec projections_spec() const { return {DType::f32, {rows, views, cols}}; }
  // Built at the first call.
  const xray::Bvh& bvh() const;

  xray::Scene scene;
  xray::Scan scan;
  std::int64_t open_edges = 0;
  std::vector<double> mesh_volumes;
  std::vector<std::string> warnings;

 private:
  void refuse_idle_settings() const;
  void load_meshes();
  void open_volume();
  void describe_scanner();
  void fill_spectrum();
  void declare_inputs(Problem& problem) const;

  std::vector<std::string> names_;  // Of the meshes, for messages.
  std::optional<ImageFile> volume_file_;
  std::optional<ArrayFile> measured_file_;
  mutable std::optional<xray::Bvh> bvh_;
};

void plan_serial(reference::XrayKernel kernel, const Setup& setup, Plan& plan);
void declare_checks(const Setup& setup, Problem& problem);
// What --save writes beside the arrays.
Problem::Files files_of(const Setup& setup, const Arrays& inputs, const Arrays& outputs);

}  // namespace reprise::harness::xray_adapter
