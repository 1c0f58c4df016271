#include "harness/workloads/xray/setup.hpp"
#include "reference/xray/projector.hpp"

namespace reprise::harness::xray_adapter {

using reference::XrayKernel;

void plan_serial(XrayKernel kernel, const Setup& setup, Plan& plan) {
  const xray::Scan& scan = setup.scan;
  const bool traces = kernel == XrayKernel::all_hits;
  if (!traces && setup.refracts()) plan.unsupported = cannot_refract;
  const std::int64_t layers = setup.refracts() ? 1 : std::ssize(scan.samples) * setup.parts();
  plan.working_bytes += static_cast<double>(layers * scan.pixels() * sizeof(double));
  plan.repeatable = true;
  plan.can_finish = kernel == XrayKernel::simd;
  plan.set_up = [&setup, kernel, traces](const Bindings& bindings) {
    const xray::Bvh none;
    const reference::XrayProjector projector(setup.scan, setup.scene.parts,
                                             setup.refracts() ? XrayKernel::refracting : kernel,
                                             traces ? setup.bvh() : none);
    return make_reporting_runner(
        [project = projector.by_views(inputs_in(bindings), outputs_in(bindings)),
         sums = gradient(bindings), views = list_of(bindings.units)](const Progress& progress) {
          std::ranges::fill(sums, xray::Vec{});
          project(views, progress);
        });
  };
}

extern "C" void reprise_define(Workload& workload) {
  workload.summary = "X-ray projection of CAD meshes, with refraction, spectra and gradients";
  workload.paper = "Paramonov et al., Opt. Express 32 (2024) 3425";
  workload.cases<Params, Setup>();
  workload.inputs = {input::vertices, input::faces, input::vectors, input::voxels, input::measured};
  workload.outputs = {projections,
                      leaks,
                      gradient,
                      lost,
                      {"projections.tif", "A page for each view"},
                      {"projection.png", "The first view. views/ has up to 36"}};
  workload.observables = {
      {"mean", "Of the projections"},
      {"peak", "Their largest"},
      {"volume", "Of the first mesh"},
      {"open_edges", "Of all meshes, after welding"},
      {"leaking_pixels", "Whose rays enter a mesh more or less often than they leave"},
      {"loss", "Half the sum of (projections - measured)^2"},
      {"lost_rays", "In all views"}};
  workload.implementations = {
      serial("reference", "A ray tracer over a BVH, in FP64"),
      serial("serial-raster", "A rasteriser that takes a pixel at a time"),
      serial("simd", "A rasteriser with a pixel in each lane of a vector"),
      on_gpu("tuned", "A rasteriser, or with refraction a recursive tracer"),
      paper_design("paper", "A thread for each triangle and view, over its bounding box"),
      paper_design("all-hits", "A ray tracer over a BVH")};
  for (const auto& [name, kernel] : {std::pair("reference", XrayKernel::all_hits),
                                     {"serial-raster", XrayKernel::rasteriser},
                                     {"simd", XrayKernel::simd}})
    workload.bind(name, [kernel = kernel](const Setup& setup, Plan& plan) {
      plan_serial(kernel, setup, plan);
    });
  workload.porting = {.outputs = {{"projections", "Line integrals, as [row][view][col]"},
                                  {"gradient", "With mode=gradient: of the loss, for each vertex"}},
                      .sizes = {"views", "rows", "cols"}};
  workload.also_shown = {"loss"};
}

}  // namespace reprise::harness::xray_adapter
