#include "harness/workloads/xray/setup.hpp"

namespace reprise::harness {
namespace xray_adapter {
namespace {

// Of a hierarchy, with its copy of the faces.
constexpr double bvh_bytes_per_face = 80;

class Projection : public Problem {
 public:
  explicit Projection(Parameters& parameters) : setup_(parameters) {}

  Specs input_specs() const override { return setup_.input_specs(); }
  Arrays make_inputs() override { return setup_.make_inputs(); }
  Arrays side_inputs() const override { return setup_.side_inputs(); }
  Division division() const override { return {Division::Kind::units, setup_.views(), "views"}; }

  Plan plan(const Implementation& implementation) const override {
    Plan plan{
        .outputs = setup_.output_specs(),
        .working_bytes = bvh_bytes_per_face * static_cast<double>(setup_.scene.mesh.faces.size())};
    plan.work = {static_cast<double>(setup_.projections_spec().count()),
                 "pixels/s",
                 {{resource::write, total_bytes(plan.outputs)}}};
    if (implementation.processor == Processor::cpu) {
      plan_for_cpu(setup_, implementation.name == "serial-raster", plan);
    } else if constexpr (built_with_cuda) {
      plan_for_gpu(setup_, implementation.name, plan);
    }
    return plan;
  }

  Verdict judge(const Evidence& evidence) const override {
    return judge_scan(setup_, evidence, {});
  }

  std::map<std::string, std::string> tables(const Arrays& inputs,
                                            const Arrays& outputs) const override {
    return files_of(setup_, inputs, outputs);
  }

  Specs port_outputs() const override {
    Specs specs = setup_.output_specs();
    for (const char* own : {"leaks", "lost"}) specs.erase(own);
    return specs;
  }
  Verdict judge_port(const Evidence& evidence, std::optional<DType> precision) const override {
    return judge_scan(setup_, evidence, precision.value_or(DType::f32));
  }

 private:
  Setup setup_;
};

}  // namespace
}  // namespace xray_adapter

Workload xray_workload() {
  return {
      .name = "xray",
      .summary = "X-ray projection of CAD meshes, with refraction, spectra and gradients",
      .paper = "Paramonov et al., Opt. Express 32 (2024) 3425",
      .parameters = xray_adapter::parameters(),
      .inputs = {{"vertices", "Of all meshes, welded"},
                 {"faces", "Three vertices each, anticlockwise from outside"},
                 {"vectors", "ASTRA's 12 numbers for each view, whatever the geometry"},
                 {"voxels", "With `volume`, that file's values as (z, y, x)"},
                 {"measured", "With `measured`, the projections to match"}},
      .outputs = {{"projections", "Line integrals, or -ln of the intensity, as [row][view][col]"},
                  {"leaks", "With an open mesh, 1 for each pixel that leaks"},
                  {"gradient", "Of the loss, for each row of vertices.npy"},
                  {"lost", "With refraction, each view's rays that passed max_hits"},
                  {"projections.tif", "A page for each view"},
                  {"projection.png", "The first view. views/ has up to 36"}},
      .observables = {{"mean", "Of the projections"},
                      {"peak", "Their largest"},
                      {"volume", "Of the first mesh"},
                      {"open_edges", "Of all meshes, after welding"},
                      {"leaking_pixels",
                       "Whose rays enter a mesh more or less often than they leave"},
                      {"loss", "Half the sum of (projections - measured)^2"},
                      {"lost_rays", "In all views"}},
      .implementations =
          {{"reference", Role::reference, Processor::cpu, false,
            "A ray tracer over a BVH, in FP64"},
           {"serial-raster", Role::reference, Processor::cpu, false, "A rasteriser on one core"},
           {.name = "tuned",
            .summary = "A rasteriser where one will do, else the tracer that is needed"},
           {.name = "paper",
            .from_paper = true,
            .summary = "A thread for each triangle and view, over its bounding box"},
           {.name = "all-hits", .from_paper = true, .summary = "A ray tracer over a BVH"}},
      .prepare =
          [](Parameters& parameters, std::uint64_t /*seed*/) {
            return std::make_unique<xray_adapter::Projection>(parameters);
          },
      .porting = {.outputs = {{"projections", "Line integrals, as [row][view][col]"},
                              {"gradient", "With mode=gradient: of the loss, for each vertex"}},
                  .sizes = {"views", "rows", "cols"}},
      .also_shown = {"loss"}};
}

}  // namespace reprise::harness

void reprise_define(reprise::harness::Workload& workload) {
  workload = reprise::harness::xray_workload();
}
