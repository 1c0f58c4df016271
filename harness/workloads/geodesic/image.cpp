#include <fmt/format.h>

#include "harness/core/agreement/warnings.hpp"
#include "harness/core/arrays/picture.hpp"
#include "harness/workloads/geodesic/arrays.hpp"
#include "harness/workloads/geodesic/backdrop.hpp"
#include "harness/workloads/geodesic/problems.hpp"
#include "reference/geodesic/tracer.hpp"

namespace reprise::harness::geodesic_adapter {
namespace {

using namespace geodesic;

// The multiply-adds of one step's series products and sums, at order 12. Events add to that.
constexpr double flops_per_taylor_step = 2 * 510;
constexpr std::int64_t pilot_rays = 499;
constexpr std::int64_t rays_per_report = 4096;

class Rendering : public Problem {
 public:
  Rendering(const Request& request, std::uint64_t seed)
      : setup_(request),
        accuracy_(request.options, setup_.sensitivity),
        warnings_(idle_settings(request.options)),
        supersample_(request.options.integer("supersample")),
        inputs_(inputs_of(setup_, make_backdrop(request.options, seed))) {}

  const Setup& setup() const { return setup_; }

  Specs input_specs() const override {
    Specs specs;
    for (const auto& [name, array] : inputs_) specs[name] = array.spec();
    return specs;
  }
  Arrays make_inputs() override { return clone(inputs_); }
  Arrays side_inputs() const override {
    std::vector<double> table;
    for (const Sphere& sphere : std::span(setup_.scene.spheres, setup_.scene.sphere_count))
      table.insert(table.end(), {sphere.radius, sphere.temperature, sphere.tint[0], sphere.tint[1],
                                 sphere.tint[2]});
    if (table.empty()) return {};
    return {{"spheres", Array::of<double>({std::ssize(table)}, table)}};
  }
  Division division() const override {
    return {Division::Kind::units, setup_.scene.pixels(), "rays"};
  }

  Plan plan(const Implementation& implementation) const override {
    if (const auto refused = refusal(implementation, setup_.metric)) return *refused;
    const Integrator integrator = accuracy_.of_implementation(implementation.name, setup_.metric);
    const auto rays = static_cast<double>(setup_.scene.pixels());
    Plan plan{.outputs = output_specs(setup_.scene),
              .repeatable = true,
              .can_finish = implementation.name == "serial-taylor"};
    plan.work = {rays, "rays/s", {{resource::write, total_bytes(plan.outputs)}}};
    if (implementation.processor == Processor::cpu) {
      plan.set_up = [this, integrator](const Bindings& bindings) {
        return serial_runner(integrator, bindings);
      };
    } else if constexpr (built_with_cuda) {
      if (integrator.method == Method::separated && !setup_.scene.keeps_time)
        plan.work.demands[resource::fp64] = rays * mean_steps(integrator) * flops_per_taylor_step;
      plan.set_up = [this, integrator](const Bindings& bindings) {
        return make_runner([this, integrator, bindings] {
          render_on_gpu(setup_, integrator, bindings.inputs, bindings.outputs, bindings.stream);
        });
      };
    }
    return plan;
  }

  Verdict judge(const Evidence& evidence) const override {
    Verdict verdict = judge_image(setup_, accuracy_, accuracy_.limit, evidence);
    add_warnings(verdict.checks.front(), warnings_);
    return verdict;
  }

  std::map<std::string, std::string> tables(const Arrays& /*inputs*/,
                                            const Arrays& outputs) const override {
    std::map<std::string, std::string> files;
    if (!outputs.contains("image")) return files;
    const auto picture = [&](std::int64_t frame) {
      return encode_png(frame_of(outputs.at("image"), frame, supersample_));
    };
    files["image.png"] = picture(0);
    for (std::int64_t frame = 0; setup_.scene.frames > 1 && frame < setup_.scene.frames; ++frame)
      files[fmt::format("frames/frame_{:04}.png", frame)] = picture(frame);
    return files;
  }

  Specs port_outputs() const override {
    Specs specs = output_specs(setup_.scene);
    for (const char* own : {"image", "steps"}) specs.erase(own);
    return specs;
  }
  Verdict judge_port(const Evidence& evidence, std::optional<DType> precision) const override {
    return judge_image(setup_, accuracy_, limit_for_port(accuracy_, precision), evidence);
  }

 private:
  std::unique_ptr<Runner> serial_runner(const Integrator& integrator,
                                        const Bindings& bindings) const {
    return make_reporting_runner(
        [this, integrator, units = bindings.units, tables = tables_in(bindings.inputs),
         maps = maps_in(bindings.outputs),
         image = data_of<std::uint8_t>(bindings.outputs, "image")](const Progress& progress) {
          for (std::int64_t i = 0; i < units.size(); ++i) {
            render_pixel(setup_, integrator, tables, maps, image, units[i]);
            if ((i + 1) % rays_per_report == 0)
              progress(static_cast<double>(i) / static_cast<double>(units.size()));
          }
        });
  }

  // Of a few rays that are spread over the picture.
  double mean_steps(const Integrator& integrator) const {
    const Tables tables = tables_in(views_of(inputs_));
    double steps = 0;
    for (std::int64_t i = 0; i < pilot_rays; ++i) {
      const std::int64_t pixel = i * setup_.scene.pixels() / pilot_rays;
      steps += trace(setup_.metric, setup_.scene, tables, integrator, pixel).steps;
    }
    return steps / pilot_rays;
  }

  Setup setup_;
  Accuracy accuracy_;
  std::vector<std::string> warnings_;
  std::int64_t supersample_;
  Arrays inputs_;
};

}  // namespace

std::unique_ptr<Problem> prepare_image(Request& request, std::uint64_t seed) {
  auto problem = std::make_unique<Rendering>(request, seed);
  const Scene& scene = problem->setup().scene;
  if (scene.disc.outer > 0) request.options.resolve("disc_inner", scene.disc.inner);
  request.options.resolve("delay", scene.keeps_time);
  request.options.resolve("impact", {});
  return problem;
}

}  // namespace reprise::harness::geodesic_adapter
