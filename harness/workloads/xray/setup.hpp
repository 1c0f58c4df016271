// One case: the scene, the scan and its arrays.
#pragma once

#include "formats/images/image_file.hpp"
#include "harness/core/arrays/array_file.hpp"
#include "harness/core/workload/workload.hpp"
#include "reference/xray/bvh.hpp"
#include "reference/xray/scan.hpp"

namespace reprise::harness::xray_adapter {

// Of any coordinate, so that nothing overflows FP32.
inline constexpr double max_length = 1e12;

enum class Mode { attenuation, gradient, refraction };

std::vector<Parameter> parameters();

class Setup {
 public:
  // Throws InputError.
  explicit Setup(Parameters& parameters);

  int parts() const { return static_cast<int>(scene.parts.size()); }
  std::int64_t views() const { return std::ssize(scan.views); }
  ArraySpec projections_spec() const { return {DType::f32, {scan.rows, views(), scan.cols}}; }
  Specs input_specs() const;
  Specs output_specs() const;
  Arrays make_inputs() const;
  Arrays side_inputs() const;
  // Built at the first call.
  const xray::Bvh& bvh() const;

  Mode mode;
  xray::Scene scene;
  xray::Scan scan;
  std::int64_t open_edges = 0;
  std::vector<double> volumes;
  std::vector<std::string> warnings;

 private:
  void load_meshes(Parameters& parameters);
  std::vector<int> find_parents();
  void open_volume(Parameters& parameters);
  void open_measured(const Parameters& parameters);

  std::vector<std::string> names_;
  bool may_read_tables_ = false;
  std::string volume_path_;
  std::optional<ImageFile> volume_;
  std::optional<ArrayFile> measured_;
  mutable std::optional<xray::Bvh> bvh_;
};

// Fills in the detector, views, samples and motions.
void describe_scanner(Parameters& parameters, const xray::Scene& scene, xray::Scan& scan);
// `parents` has, for each part, the one around it, or -1.
std::vector<xray::Line> spectrum_of(Parameters& parameters, const std::vector<int>& parents);

xray::Inputs inputs_in(const Views& inputs);
xray::Outputs outputs_in(const Views& outputs);

inline constexpr const char* needs_a_tracer =
    "a rasteriser needs straight rays, a flat detector, and meshes clear of the source";
void plan_for_cpu(const Setup& setup, bool rasterises, Plan& plan);
// Defined only in a build with CUDA.
void plan_for_gpu(const Setup& setup, const std::string& name, Plan& plan);

// `port_precision` is empty for our own implementations.
Verdict judge_scan(const Setup& setup, const Evidence& evidence,
                   std::optional<DType> port_precision);

// What --save writes beside the arrays.
std::map<std::string, std::string> files_of(const Setup& setup, const Arrays& inputs,
                                            const Arrays& outputs);

}  // namespace reprise::harness::xray_adapter
