#include <fmt/format.h>

#include "harness/core/agreement/warnings.hpp"
#include "harness/workloads/xray/probe.hpp"
#include "reference/support/splitmix.hpp"

namespace reprise::harness::xray_adapter {
namespace {

using std::int64_t;

constexpr double roundings = 32;
constexpr int64_t brute_force_tests = 20'000'000;
constexpr int64_t most_brute_force_pixels = 200;

class Judge {
 public:
  Judge(const Setup& setup, const Evidence& evidence, std::optional<DType> port_precision)
      : setup_(setup),
        evidence_(evidence),
        views_(evidence.implementation.role == Role::reference ? evidence.units
                                                               : Units(setup.views())),
        accuracy_(accuracy_of(port_precision)) {}

  Verdict verdict() const {
    const Summary summary = summarise();
    Verdict verdict{
        {check_bound("finite", Against::oracle, summary.not_finite,
                     {0, 1, "a count of values that are not"}, "a value is not finite")}};
    if (setup_.mode == Mode::refraction) {
      verdict.checks.push_back(
          check_bound("no intensity is made", Against::oracle, std::max(0.0, summary.intensity - 1),
                      {0x1p-22, 1, "the mean intensity's excess, after rounding to FP32"},
                      "the mean is over 1"));
    }
    if (evidence_.expected != nullptr) {
      verdict.checks.push_back(compare());
    } else if (setup_.mode != Mode::refraction) {
      verdict.checks.push_back(check_by_brute_force());
    }
    if (setup_.mode == Mode::gradient)
      verdict.checks.push_back(check_gradient(setup_, evidence_, views_, accuracy_));
    if (views_.size() == setup_.views()) {
      add_warnings(verdict.checks.front(), warnings(summary));
      verdict.observables = observables(summary);
    }
    return verdict;
  }

 private:
  struct Summary {
    double not_finite = 0;
    double peak = 0;
    double mean = 0;
    double intensity = 0;
    double loss = 0;
    double leaks = 0;
    double lost = 0;
  };

  template <class Visit>
  void for_each_pixel(const Units& views, Visit visit) const {
    for (int row = 0; row < scan_.rows; ++row) {
      for (int64_t i = 0; i < views.size(); ++i) {
        const int64_t first = scan_.index(views[i], row, 0);
        for (int col = 0; col < scan_.cols; ++col) visit(Pixel{views[i], row, col}, first + col);
      }
    }
  }

  // A port may measure its depths from the source, and work out its rays in FP32.
  Accuracy accuracy_of(std::optional<DType> port_precision) const {
    double distance = 0;
    double pitch = xray::infinity;
    for (const xray::View& view : port_precision ? scan_.views : std::vector<xray::View>()) {
      distance = std::max(distance, length(view.source) + length(view.centre));
      pitch = std::min({pitch, length(view.across), length(view.up)});
    }
    double voxel_path = 0;
    for (const float voxel : std::span(inputs_.voxels, scan_.volume.voxels()))
      voxel_path = std::max(voxel_path, 2 * length(scan_.volume.corner) * std::abs(voxel));
    double scale = 0;
    for (const xray::Line& line : scan_.spectrum) {
      double most = line.volume_mu * voxel_path;
      for (int part = 0; part < setup_.parts(); ++part)
        most += std::abs(line.mu[part]) * (setup_.scene.parts[part].box.diameter() + distance);
      scale = std::max(scale, most);
    }
    // A logarithm's error is absolute.
    if (!scan_.is_plain() || setup_.mode == Mode::refraction || scale == 0)
      scale = std::max(scale, 1.0);
    const double roundoff = std::max(roundoff_of(port_precision.value_or(DType::f32)), 0x1p-24);
    const double port_shift = 8 * roundoff * (distance / pitch + std::max(scan_.rows, scan_.cols));
    return {std::max(std::ldexp(1, -xray::least_snap_bits), port_precision ? port_shift : 0),
            {roundings * roundoff, scale, "32 roundings of the longest path's attenuation"}};
  }

  Summary summarise() const {
    Summary sums;
    const auto pixels = static_cast<double>(views_.size() * scan_.pixels());
    for_each_pixel(views_, [&](const Pixel& /*pixel*/, int64_t index) {
      const double p = got_[index];
      sums.not_finite += std::isfinite(p) ? 0 : 1;
      sums.peak = std::max(sums.peak, p);
      sums.mean += p;
      if (leaks_ != nullptr) sums.leaks += leaks_[index];
      if (setup_.mode == Mode::refraction) sums.intensity += std::exp(-p);
      const double residual = p - (inputs_.measured != nullptr ? inputs_.measured[index] : 0);
      sums.loss += residual * residual / 2;
    });
    sums.mean /= pixels;
    sums.intensity /= pixels;
    const auto& outputs = evidence_.outputs;
    if (outputs.contains("gradient") && outputs.at("gradient").first_non_finite())
      ++sums.not_finite;
    for (int64_t i = 0; outputs.contains("lost") && i < views_.size(); ++i)
      sums.lost += outputs.at("lost").at(views_[i]).real();
    return sums;
  }

  // The largest of the errors that it is told of.
  struct Worst {
    void note(double error, const Pixel& pixel, double got, double expected) {
      if (error <= size || std::isnan(size)) return;
      size = error;
      text = fmt::format("projections[{}, {}, {}] is {}, expected {}", pixel.row, pixel.view,
                         pixel.col, got, expected);
    }

    double size = 0;
    std::string text;
  };

  // Along a silhouette a chord is steep, or even jumps. So a pixel that differs is held to the
  // range that it takes when its rays move by as much as a rasteriser may round a vertex.
  Check compare() const {
    const xray::Outputs expected = outputs_in(views_of(*evidence_.expected));
    const bool refracts = setup_.mode == Mode::refraction;
    const bool by_intensity = refracts && (scan_.scoring.is_bilinear || scan_.scoring.opening < 1);
    Tolerance tolerance = accuracy_.value;
    if (by_intensity)
      tolerance = {tolerance.relative, 1, "32 roundings of the open beam's intensity"};
    if (!refracts)
      tolerance.reason +=
          fmt::format(", beyond 2 for each crossing and what rays moved by {:.1e} pixels give",
                      accuracy_.shift);
    const double limit = tolerance.relative * tolerance.scale;
    const Probe probe(setup_, setup_.bvh(), evidence_.inputs);

    Worst worst;
    for_each_pixel(evidence_.units, [&](const Pixel& pixel, int64_t index) {
      if (!(worst.size <= limit)) return;  // One is enough, and each costs nine more pixels.
      const double got = got_[index];
      const double wanted = expected.projections[index];
      const bool leaks =
          leaks_ != nullptr ? leaks_[index] != 0 : expected.leaks && expected.leaks[index];
      double error = std::abs(by_intensity ? std::exp(-got) - std::exp(-wanted) : got - wanted);
      if (!refracts &&
          (error > limit || (leaks_ != nullptr && leaks_[index] != expected.leaks[index])))
        error = probe.distance(pixel, accuracy_.shift, got, leaks);
      worst.note(error, pixel, got, wanted);
    });
    return check_bound("projections", Against::reference, worst.size, tolerance, worst.text);
  }

  // Without the hierarchy, which the GPU's tracers share. It prefers pixels that something shades.
  Check check_by_brute_force() const {
    const xray::Bvh flat = build_bvh(setup_.scene, INT32_MAX);
    const Probe probe(setup_, flat, evidence_.inputs);
    const int64_t count =
        std::clamp<int64_t>(brute_force_tests / std::ssize(flat.faces) / std::ssize(scan_.samples),
                            1, most_brute_force_pixels);
    const SplitMix stream(0);
    std::uint64_t draws = 0;
    const auto draw = [&](int64_t choices) {
      return static_cast<int>(stream.bits(draws++) % choices);
    };
    Worst worst;
    for (int64_t i = 0; i < count; ++i) {
      Pixel pixel{};
      double got = 0;
      for (int tries = 0; got == 0 && tries < 4; ++tries) {
        pixel = {views_[draw(views_.size())], draw(scan_.rows), draw(scan_.cols)};
        got = got_[scan_.index(pixel.view, pixel.row, pixel.col)];
      }
      const double exact = reference::mix(scan_, probe.paths(pixel).rays);
      worst.note(std::abs(got - exact), pixel, got, exact);
    }
    return check_bound("every face tried", Against::oracle, worst.size,
                       {0x1p-23, accuracy_.value.scale, "the rounding of the output"}, worst.text);
  }

  std::vector<std::string> warnings(const Summary& summary) const {
    std::vector<std::string> found = setup_.warnings;
    if (setup_.open_edges > 0) {
      found.push_back(
          fmt::format("{} pixels leak, and miss that mesh; leaks.npy marks them", summary.leaks));
    }
    if (summary.lost > 0)
      found.push_back(fmt::format("{} rays were lost; raise max_hits", summary.lost));
    if (summary.peak == 0 && setup_.mode != Mode::refraction)
      found.emplace_back("nothing shades the detector; centre=true moves the meshes to the origin");
    if (is_cut())
      found.emplace_back("a mesh passes the source or the detector, where the rays end");
    return found;
  }

  bool is_cut() const {
    const xray::Mesh& mesh = setup_.scene.mesh;
    for (int64_t view = 0; !scan_.is_parallel && view < setup_.views(); ++view) {
      const reference::Shot shot(scan_, view, {});
      for (int index = 0; const xray::Part& part : setup_.scene.parts) {
        const xray::Pose pose = scan_.pose(view, index++);
        const auto is_beyond = [&](xray::Vec point) {
          return std::abs(shot.image_of(pose.place(point)).depth - 0.5) > 0.5;
        };
        bool may_be = false;
        for (int corner = 0; corner < 8; ++corner)
          may_be = may_be || is_beyond(part.box.corner(corner));
        for (int64_t face = 0; may_be && face < part.faces; ++face) {
          if (std::ranges::any_of(mesh.corners(mesh.faces[part.first_face + face]), is_beyond))
            return true;
        }
      }
    }
    return false;
  }

  std::map<std::string, Observable> observables(const Summary& summary) const {
    std::map<std::string, Observable> found{
        {"mean", {summary.mean}},
        {"peak", {summary.peak}},
        {"open_edges", {static_cast<double>(setup_.open_edges)}},
        {"leaking_pixels", {summary.leaks}}};
    if (setup_.open_edges == 0) found["volume"] = {setup_.volumes.front()};
    if (setup_.mode == Mode::gradient) found["loss"] = {summary.loss};
    if (setup_.mode == Mode::refraction) found["lost_rays"] = {summary.lost};
    return found;
  }

  const Setup& setup_;
  const Evidence& evidence_;
  const xray::Scan& scan_ = setup_.scan;
  xray::Inputs inputs_ = inputs_in(views_of(evidence_.inputs));
  // A port may write FP64.
  Array projections_ = evidence_.outputs.at("projections").converted(DType::f32);
  std::span<const float> got_ = projections_.values<float>();
  const std::uint8_t* leaks_ = outputs_in(views_of(evidence_.outputs)).leaks;
  Units views_;  // Those that this run computed.
  Accuracy accuracy_;
};

}  // namespace

Verdict judge_scan(const Setup& setup, const Evidence& evidence,
                   std::optional<DType> port_precision) {
  return Judge(setup, evidence, port_precision).verdict();
}

}  // namespace reprise::harness::xray_adapter
