#include "harness/workloads/xray/setup.hpp"

#include <fmt/format.h>

#include "formats/units.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/workloads/common/images.hpp"
#include "harness/workloads/xray/mesh_file.hpp"

namespace reprise::harness::xray_adapter {
namespace {

using std::int64_t;
using xray::Vec;

constexpr int64_t max_faces = 1 << 28;

// A setting that would be ignored is a mistake.
void refuse_idle_settings(const Parameters& parameters) {
  const auto need = [&](bool holds, const char* what, std::initializer_list<const char*> names) {
    for (const char* name : names) {
      if (!holds && parameters.given(name))
        throw InputError(fmt::format("{} needs {}", name, what));
    }
  };
  const std::string& geometry = parameters.text("geometry");
  const std::string& mode = parameters.text("mode");
  const bool has_materials = parameters.has("material") || parameters.has("volume_material");
  if (geometry.ends_with("_vec") && !parameters.has("vectors"))
    throw InputError(fmt::format("geometry={} needs vectors", geometry));
  need(geometry.ends_with("_vec"), "geometry=cone_vec or parallel3d_vec", {"vectors"});
  need(!geometry.ends_with("_vec"), "geometry=cone or parallel3d",
       {"views", "arc", "angles", "sod", "odd", "pixel_width", "pixel_height"});
  need(geometry.starts_with("cone"), "a cone beam", {"sod", "spot"});
  need(geometry.starts_with("cone") || parameters.text("detector") == "flat", "a cone beam",
       {"detector"});
  need(parameters.text("detector") == "cylinder", "detector=cylinder", {"radius"});
  need(parameters.has("spot"), "spot", {"spot_shape", "spot_samples"});
  need(parameters.has("material"), "material", {"density"});
  need(has_materials, "material", {"spectrum"});
  need(has_materials || parameters.has("motion") || parameters.has("vectors") ||
           parameters.has("volume"),
       "material", {"unit"});
  need(parameters.has("angles") || parameters.has("motion"), "angles or motion", {"angle_unit"});
  need(parameters.has("spectrum"), "spectrum", {"response"});
  need(parameters.has("spectrum") ? parameters.has("delta") : has_materials,
       parameters.has("spectrum") ? "delta, beside a spectrum" : "material", {"energy"});
  need(parameters.has("volume"), "volume", {"voxel", "volume_material"});
  need(mode == "gradient", "mode=gradient", {"measured"});
  need(mode == "refraction", "mode=refraction",
       {"delta", "scoring", "max_hits", "aperture", "opening"});
  need(parameters.has("aperture"), "aperture", {"mask_shift"});
  need(!parameters.has("mesh"), "the torus, and so no mesh", {"triangles"});
}

xray::Mesh torus_of(int64_t triangles) {
  const auto rings = static_cast<int>(std::lround(std::sqrt(triangles) / 2));
  if (4L * rings * rings != triangles)
    throw InputError(
        fmt::format("triangles must be 4 times a square, such as {}", 4L * rings * rings));
  return xray::torus(rings);
}

template <class T, class Element>
Array array_of(const ArraySpec& spec, const std::vector<Element>& elements) {
  Array array(spec);
  std::ranges::copy(elements, reinterpret_cast<Element*>(array.values<T>().data()));
  return array;
}

}  // namespace

Setup::Setup(Parameters& parameters)
    : mode(static_cast<Mode>(index_of_name("mode", parameters.text("mode"),
                                           {"attenuation", "gradient", "refraction"}))) {
  refuse_idle_settings(parameters);
  for (const char* name : {"material", "volume_material", "motion"})
    may_read_tables_ |= parameters.has(name);
  load_meshes(parameters);
  parameters.has("volume") ? open_volume(parameters)
                           : refuse_image_parameters(parameters, "volume");
  describe_scanner(parameters, scene, scan);
  scan.spectrum = spectrum_of(parameters, find_parents());
  if (parameters.has("measured")) open_measured(parameters);
}

void Setup::load_meshes(Parameters& parameters) {
  Vec shift;
  for (int number = 1; number <= xray::max_parts; ++number) {
    const std::string key = number == 1 ? "mesh" : fmt::format("mesh{}", number);
    if (!parameters.has(key) && number > 1) continue;
    if (parts() + 1 != number) throw InputError(fmt::format("{} needs mesh{}", key, number - 1));
    auto [mesh, flipped, open, repeated, buried] =
        parameters.has(key) ? read_mesh(parameters.text(key))
                            : xray::Repaired{torus_of(parameters.integer("triangles"))};
    names_.push_back(parameters.has(key) ? fmt::format("'{}'", parameters.text(key)) : "the torus");
    if (flipped > 0) {
      warnings.push_back(fmt::format("{} of the {} faces of {} had flipped winding, now corrected",
                                     flipped, mesh.faces.size(), names_.back()));
    }
    if (repeated > 0)
      warnings.push_back(
          fmt::format("{} repeated faces of {} were dropped", repeated, names_.back()));
    if (buried > 0) {
      warnings.push_back(
          fmt::format("{} shells of {} face outwards inside another, and so count twice", buried,
                      names_.back()));
    }
    if (open > 0) {
      warnings.push_back(
          fmt::format("{} is not closed: it has {} open edges", names_.back(), open));
      if (mode != Mode::attenuation)
        throw InputError(
            fmt::format("{}, which mode={} cannot take", warnings.back(), parameters.text("mode")));
    }
    if (std::ssize(scene.mesh.faces) + std::ssize(mesh.faces) > max_faces)
      throw InputError(fmt::format("the meshes have over {} triangles", max_faces));
    if (number == 1 && parameters.boolean("centre")) shift = box_of(mesh).centre();
    for (Vec& vertex : mesh.vertices) vertex = vertex - shift;
    open_edges += open;
    volumes.push_back(volume_of(mesh));
    scene.add(mesh);
  }
  parameters.resolve("triangles", std::ssize(scene.mesh.faces));
}

void Setup::open_volume(Parameters& parameters) {
  volume_path_ = parameters.text("volume");
  volume_ = open_chosen_image(parameters, "volume");
  const Shape& shape = volume_->spec.shape;
  if (shape.size() != 3 || is_complex(volume_->spec.dtype) || std::ranges::min(shape) == 0 ||
      std::ranges::max(shape) > 1 << 20) {
    throw InputError(fmt::format("'{}' must be real, with three sides of 1 to 2^20, not {}",
                                 volume_path_, volume_->spec.text()));
  }
  xray::Volume& volume = scan.volume;
  if (const std::optional<double> metres = voxel_metres(*volume_, 3, parameters, "volume");
      metres && !parameters.given("voxel"))
    parameters.resolve(
        "voxel",
        PhysicalUnit().in(*unit_named(PhysicalQuantity::length, parameters.text("unit")), *metres));
  volume.voxel = parameters.real("voxel");
  for (int a = 0; a < 3; ++a) {
    volume.sides[a] = static_cast<int>(shape[2 - a]);
    // A ray along a wall has two answers, and rounding would choose. So no wall is at a round
    // place.
    volume.corner[a] = volume.voxel * (1e-8 * (2 + a) - volume.sides[a] / 2.0);
  }
}

void Setup::open_measured(const Parameters& parameters) {
  measured_.emplace(parameters.text("measured"));
  if (measured_->spec().shape != projections_spec().shape || is_complex(measured_->spec().dtype)) {
    throw InputError(fmt::format("'{}' holds {}, and the projections are {} as (rows, views, cols)",
                                 parameters.text("measured"), measured_->spec().text(),
                                 projections_spec().text()));
  }
}

const xray::Bvh& Setup::bvh() const {
  if (!bvh_) bvh_ = build_bvh(scene);
  return *bvh_;
}

Specs Setup::input_specs() const {
  Specs specs{{"vertices", {DType::f64, {std::ssize(scene.mesh.vertices), 3}}},
              {"faces", {DType::i32, {std::ssize(scene.mesh.faces), 3}}},
              {"vectors", {DType::f64, {views(), 12}}}};
  if (volume_) specs["voxels"] = {DType::f32, volume_->spec.shape};
  if (measured_) specs["measured"] = projections_spec();
  return specs;
}

Specs Setup::output_specs() const {
  Specs specs{{"projections", projections_spec()}};
  if (open_edges > 0) specs["leaks"] = {DType::u8, projections_spec().shape};
  if (mode == Mode::gradient) specs["gradient"] = input_specs().at("vertices");
  if (mode == Mode::refraction) specs["lost"] = {DType::i64, {views()}};
  return specs;
}

Arrays Setup::side_inputs() const {
  if (!may_read_tables_) return {};
  const auto as_doubles = []<class Record>(const std::vector<Record>& records) {
    return array_of<double>({DType::f64, {std::ssize(records), sizeof(Record) / sizeof(double)}},
                            records);
  };
  Arrays side{{"spectrum", as_doubles(scan.spectrum)}};
  for (int part = 0; part < parts(); ++part) {
    if (!scan.motions[part].empty())
      side.emplace(fmt::format("motion{}", part), as_doubles(scan.motions[part]));
  }
  return side;
}

Arrays Setup::make_inputs() const {
  const Specs specs = input_specs();
  Arrays inputs{{"vertices", array_of<double>(specs.at("vertices"), scene.mesh.vertices)},
                {"faces", array_of<std::int32_t>(specs.at("faces"), scene.mesh.faces)},
                {"vectors", array_of<double>(specs.at("vectors"), scan.views)}};
  if (measured_) {
    const Array measured = measured_->read_as_floating_point().converted(DType::f32);
    if (measured.first_non_finite()) throw InputError("measured has a value too large for FP32");
    inputs.emplace("measured", measured);
  }
  if (volume_) {
    const Array voxels = volume_->read().converted(DType::f32);
    const float least = mode == Mode::refraction ? 0 : -1e12F;
    for (int64_t index = 0; const float voxel : voxels.values<float>()) {
      if (!(voxel >= least && voxel <= 1e12F)) {
        throw InputError(fmt::format("'{}' holds {} at {}, where {} to 1e12 is allowed",
                                     volume_path_, voxel, voxels.spec().index_text(index), least));
      }
      ++index;
    }
    inputs.emplace("voxels", voxels);
  }
  return inputs;
}

}  // namespace reprise::harness::xray_adapter
