#include <fmt/format.h>

#include <numeric>

#include "harness/core/agreement/warnings.hpp"
#include "harness/workloads/xray/setup.hpp"
#include "reference/support/splitmix.hpp"
#include "reference/xray/gradient_estimator.hpp"
#include "reference/xray/scanner.hpp"

namespace reprise::harness::xray_adapter {
namespace {

using std::int64_t;
using xray::Pixel;

constexpr double roundings = 32;
constexpr int64_t brute_force_tests = 20'000'000;
constexpr int64_t most_brute_force_pixels = 200;
constexpr int64_t gradient_ray_budget = 3'000'000;

struct Summary {
  double not_finite = 0;
  double peak = 0;
  double mean = 0;
  double intensity = 0;
  double loss = 0;
  double leaks = 0;
  double lost = 0;
};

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

class Judge {
 public:
  // `port_precision` is empty for our own implementations.
  Judge(const Setup& setup, const Evidence& run, std::optional<DType> port_precision = {})
      : setup_(setup),
        run_(run),
        views_(run.implementation.role == Role::reference ? run.units : Units(setup.views)),
        leeway_(leeway_of(port_precision)) {}

  void check_sums(Verdict& verdict) const {
    const Summary summary = summarise();
    verdict.add(check_bound("finite", Against::oracle, summary.not_finite,
                            {0, 1, "a count of values that are not"}, "a value is not finite"));
    if (setup_.refracts()) {
      verdict.add(check_bound("no intensity is made", Against::oracle,
                              std::max(0.0, summary.intensity - 1),
                              {0x1p-22, 1, "the mean intensity's excess, after rounding to FP32"},
                              "the mean is over 1"));
    }
    if (views_.size() != setup_.views) return;
    add_warnings(verdict.checks.front(), warnings(summary));
    verdict.observables = {{"mean", {summary.mean}},
                           {"peak", {summary.peak}},
                           {"open_edges", {static_cast<double>(setup_.open_edges)}},
                           {"leaking_pixels", {summary.leaks}}};
    if (setup_.open_edges == 0) verdict.observables["volume"] = {setup_.mesh_volumes.front()};
    if (setup_.mode == Mode::gradient) verdict.observables["loss"] = {summary.loss};
    if (setup_.refracts()) verdict.observables["lost_rays"] = {summary.lost};
  }

  // Along a silhouette a chord is steep, or even jumps. So a pixel that differs is held to the
  // range that it takes when its rays move by as much as a rasteriser may round a vertex.
  Check compare(const Arrays& of_reference) const {
    const xray::Outputs expected = outputs_in(of_reference);
    const bool refracts = setup_.refracts();
    const bool by_intensity = refracts && (scan_.scoring.is_bilinear || scan_.scoring.opening < 1);
    Tolerance tolerance{leeway_.relative, leeway_.scale,
                        "32 roundings of the longest path's attenuation"};
    if (by_intensity)
      tolerance = {tolerance.relative, 1, "32 roundings of the open beam's intensity"};
    if (!refracts)
      tolerance.reason += fmt::format(
          ", beyond 2 for each crossing and what rays moved by {:.1e} pixels give", leeway_.shift);
    const double limit = tolerance.relative * tolerance.scale;
    const xray::Probe probe(scan_, setup_.scene.parts, setup_.bvh(), inputs_);

    Worst worst;
    for_each_pixel(run_.units, [&](const Pixel& pixel, int64_t index) {
      if (!(worst.size <= limit)) return;  // One is enough, and each costs nine more pixels.
      const double got = got_[index];
      const double wanted = expected.projections[index];
      const bool is_leak =
          leaks_ != nullptr ? leaks_[index] != 0 : expected.leaks && expected.leaks[index];
      double error = std::abs(by_intensity ? std::exp(-got) - std::exp(-wanted) : got - wanted);
      if (!refracts &&
          (error > limit || (leaks_ != nullptr && leaks_[index] != expected.leaks[index])))
        error = probe.distance(pixel, leeway_.shift, got, is_leak);
      worst.note(error, pixel, got, wanted);
    });
    return check_bound("projections", Against::reference, worst.size, tolerance, worst.text);
  }

  // Without the hierarchy, which the GPU's tracers share. It prefers pixels that something shades.
  Check check_by_brute_force() const {
    const xray::Bvh flat = build_bvh(setup_.scene, INT32_MAX);
    const xray::Probe probe(scan_, setup_.scene.parts, flat, inputs_);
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
      const double exact = mix(scan_, probe.paths(pixel).rays);
      worst.note(std::abs(got - exact), pixel, got, exact);
    }
    return check_bound("every face tried", Against::oracle, worst.size,
                       {0x1p-23, leeway_.scale, "the rounding of the output"}, worst.text);
  }

  // A gradient is a sum over all views, which the reference may not have time for. So this works
  // out a sample of the vertices, from the run's own projections.
  Check check_gradient() const {
    xray::GradientEstimator estimator(
        setup_.scene, scan_, setup_.bvh(), inputs_,
        [&all = projections.in(run_)](int64_t index) { return all.at(index).real(); }, leeway_);
    std::vector<int64_t> views(views_.size());
    for (int64_t i = 0; int64_t& view : views) view = views_[i++];
    const auto vertices = std::ssize(setup_.scene.mesh.vertices);
    auto stride = static_cast<int64_t>(0.618 * static_cast<double>(vertices));
    while (std::gcd(stride, vertices) != 1) ++stride;

    double worst = 0;
    std::string where;
    int64_t done = 0;
    for (; done < vertices && estimator.rays() < gradient_ray_budget; ++done) {
      const int64_t vertex = done * stride % vertices;
      const auto [value, slack] = estimator.at(vertex, views);
      for (int a = 0; a < 3; ++a) {
        const double got = gradient.in(run_).at(3 * vertex + a).real();
        const double error = got == value[a] ? 0 : std::abs(got - value[a]) / slack;
        if (error <= worst || std::isnan(worst)) continue;
        worst = error;
        where = fmt::format("gradient[{}, {}] is {}, expected {}", vertex, a, got, value[a]);
      }
    }
    const std::string unit = fmt::format(
        "at {} of {} vertices, in units of what rays moved by {:.1e} pixels could change", done,
        vertices, leeway_.shift);
    return check_bound("gradient", Against::oracle, worst, {1, 1, unit}, where);
  }

 private:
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
  xray::Leeway leeway_of(std::optional<DType> port_precision) const {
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
    if (!scan_.is_plain() || setup_.refracts() || scale == 0) scale = std::max(scale, 1.0);
    const double roundoff = std::max(roundoff_of(port_precision.value_or(DType::f32)), 0x1p-24);
    const double port_shift = 8 * roundoff * (distance / pitch + std::max(scan_.rows, scan_.cols));
    return {std::max(std::ldexp(1, -xray::least_snap_bits), port_precision ? port_shift : 0),
            roundings * roundoff, scale};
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
      if (setup_.refracts()) sums.intensity += std::exp(-p);
      const double residual = p - (inputs_.measured != nullptr ? inputs_.measured[index] : 0);
      sums.loss += residual * residual / 2;
    });
    sums.mean /= pixels;
    sums.intensity /= pixels;
    if (gradient.is_in(run_) && gradient.in(run_).first_non_finite()) ++sums.not_finite;
    for (int64_t i = 0; lost.is_in(run_) && i < views_.size(); ++i)
      sums.lost += static_cast<double>(lost(run_)[views_[i]]);
    return sums;
  }

  std::vector<std::string> warnings(const Summary& summary) const {
    std::vector<std::string> found = setup_.warnings;
    if (setup_.open_edges > 0) {
      found.push_back(
          fmt::format("{} pixels leak, and miss that mesh; leaks.npy marks them", summary.leaks));
    }
    if (summary.lost > 0)
      found.push_back(fmt::format("{} rays were lost; raise max_hits", summary.lost));
    if (summary.peak == 0 && !setup_.refracts())
      found.emplace_back("nothing shades the detector; centre=true moves the meshes to the origin");
    if (is_cut(setup_.scene, scan_))
      found.emplace_back("a mesh passes the source or the detector, where the rays end");
    return found;
  }

  const Setup& setup_;
  const Evidence& run_;
  const xray::Scan& scan_ = setup_.scan;
  xray::Inputs inputs_ = inputs_in(run_);
  Array projections_ = projections.in(run_).converted(DType::f32);  // A port may write FP64.
  std::span<const float> got_ = projections_.values<float>();
  const std::uint8_t* leaks_ = leaks(run_).data();
  Units views_;  // Those that this run computed.
  xray::Leeway leeway_;
};

}  // namespace

void declare_checks(const Setup& setup, Problem& problem) {
  problem.check(
      [&setup](const Evidence& run, Verdict& verdict) { Judge(setup, run).check_sums(verdict); });
  problem.oracle([&setup](const Evidence& run, Verdict& verdict) {
    if (!setup.refracts()) verdict.add(Judge(setup, run).check_by_brute_force());
  });
  problem.compare([&setup](const Pairing& run, Verdict& verdict) {
    verdict.add(Judge(setup, run).compare(run.expected));
  });
  problem.check([&setup](const Evidence& run, Verdict& verdict) {
    if (setup.mode == Mode::gradient) verdict.add(Judge(setup, run).check_gradient());
  });
  problem.port.judge = [&setup](const Pairing& run, std::optional<DType> precision) {
    const Judge judge(setup, run, precision.value_or(DType::f32));
    Verdict verdict;
    judge.check_sums(verdict);
    verdict.add(judge.compare(run.expected));
    if (setup.mode == Mode::gradient) verdict.add(judge.check_gradient());
    return verdict;
  };
}

}  // namespace reprise::harness::xray_adapter
