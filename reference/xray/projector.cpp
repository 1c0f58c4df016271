#include "reference/xray/projector.hpp"

#include <numeric>
#include <stdexcept>
#include <utility>

#include "reference/support/threads.hpp"
#include "reference/xray/refraction.hpp"
#include "reference/xray/straight.hpp"

namespace reprise::reference {

using namespace xray;

namespace {

using std::int64_t;
using ProjectView = std::function<void(int64_t view, const Outputs&)>;

// Gives each thread a view of its own while there are enough, and memory allows. The rest of the
// views divide one by one. Either way, each view's gradient is summed apart and added in order.
class ViewQueue {
 public:
  ViewQueue(const Scan& scan, std::span<const Part> parts, const Inputs& inputs,
            const Outputs& outputs, std::function<ProjectView()> make)
      : outputs_(outputs), make_(std::move(make)) {
    int64_t faces = 0;
    for (const Part& part : parts) {
      faces += part.faces;
      if (outputs.gradient != nullptr)
        vertices_ = std::max<int64_t>(vertices_, vertices_of(part, inputs.faces).second);
    }
    const int64_t chords = std::ssize(scan.samples) * std::ssize(parts) * scan.pixels();
    view_bytes_ = chords * int64_t{sizeof(double)} + faces * 24 + vertices_ * 160;
    projectors_.push_back(make_());
  }

  void operator()(std::span<const int64_t> views, const XrayProjector::Progress& progress) {
    const int64_t threads = thread_count();
    const auto count = std::ssize(views);
    const bool may_spread = threads > 1 && threads * view_bytes_ <= most_bytes &&
                            count * view_bytes_ >= least_bytes_to_divide;
    for (int64_t done = 0, now = 0; done < count; done += now) {
      now = may_spread && count - done >= threads ? threads : 1;
      if (now > 1 && vertices_ == 0) now = (count - done) / threads * threads;
      project(views.subspan(done, now), [&](double share) {
        if (progress)
          progress((static_cast<double>(done) + share * static_cast<double>(now)) /
                   static_cast<double>(count));
      });
    }
  }

 private:
  static constexpr int64_t most_bytes = int64_t{1} << 30;
  static constexpr int64_t least_bytes_to_divide = 1 << 18;
  static constexpr int64_t vertices_per_part = 8192;

  void project(std::span<const int64_t> views, const XrayProjector::Progress& progress) {
    projectors_.resize(std::max<std::size_t>(projectors_.size(), thread_count()));
    if (vertices_ > 0) gradients_.resize(std::max(gradients_.size(), views.size()));
    const auto one = [&](int64_t i) {
      ProjectView& projector = projectors_[thread_index()];
      if (!projector) projector = make_();
      Outputs own = outputs_;
      if (vertices_ > 0) {
        gradients_[i].assign(vertices_, Vec{});
        own.gradient = gradients_[i].data();
      }
      projector(views[i], own);
    };
    parallel_for(std::ssize(views), one, progress);
    parallel_ranges(vertices_, vertices_per_part, [&](int64_t first, int64_t end) {
      for (const std::vector<Vec>& of_view : std::span(gradients_).first(views.size())) {
        for (int64_t vertex = first; vertex < end; ++vertex)
          outputs_.gradient[vertex] = outputs_.gradient[vertex] + of_view[vertex];
      }
    });
    progress(1);
  }

  Outputs outputs_;
  std::function<ProjectView()> make_;
  int64_t vertices_ = 0;    // 0 without a gradient.
  int64_t view_bytes_ = 0;  // About what a projector holds, which is a measure of its work too.
  std::vector<ProjectView> projectors_;  // For each thread.
  std::vector<std::vector<Vec>> gradients_;
};

std::vector<int64_t> all_views(const Scan& scan) {
  std::vector<int64_t> views(scan.views.size());
  std::iota(views.begin(), views.end(), 0);
  return views;
}

std::shared_ptr<Projector> make_projector(const Scan& scan, std::span<const Part> parts,
                                          XrayKernel kernel, const Bvh* bvh, const Inputs& inputs) {
  auto caster = bvh != nullptr           ? make_tracing_caster(scan, Tracer(*bvh, inputs.vertices))
                : !can_snap(scan, parts) ? make_slicing_caster(scan, parts, inputs)
                : kernel == XrayKernel::simd ? make_lane_caster(scan, parts, inputs)
                                             : make_rasterising_caster(scan, parts, inputs);
  return std::make_shared<Projector>(scan, static_cast<int>(parts.size()), inputs,
                                     std::move(caster));
}

}  // namespace

XrayProjector::XrayProjector(const Scan& scan, std::span<const Part> parts, XrayKernel kernel,
                             const Bvh& bvh)
    : scan_(scan),
      parts_(parts),
      kernel_(kernel),
      bvh_(kernel == XrayKernel::rasteriser || kernel == XrayKernel::simd ? nullptr : &bvh) {
  if (bvh_ != nullptr && bvh.nodes.empty()) throw std::invalid_argument("a tracer needs a Bvh");
}

void XrayProjector::project(const Inputs& inputs, const Outputs& outputs,
                            const Progress& progress) const {
  by_views(inputs, outputs)(all_views(scan_), progress);
}

void XrayProjector::backproject(const Inputs& inputs, const float* weights, Vec* gradient,
                                const Progress& progress) const {
  if (kernel_ == XrayKernel::refracting || !scan_.is_plain())
    throw std::invalid_argument("only straight rays in a plain scan can be backprojected");
  ViewQueue(scan_, parts_, inputs, {.gradient = gradient}, [&]() -> ProjectView {
    return [projector = make_projector(scan_, parts_, kernel_, bvh_, inputs), weights](
               int64_t view, const Outputs& own) {
      projector->backproject(view, weights, own.gradient);
    };
  })(all_views(scan_), progress);
}

std::function<void(std::span<const int64_t>, const XrayProjector::Progress&)>
XrayProjector::by_views(const Inputs& inputs, const Outputs& outputs) const {
  const auto make = [&scan = scan_, parts = parts_, kernel = kernel_, bvh = bvh_,
                     inputs]() -> ProjectView {
    if (kernel == XrayKernel::refracting) {
      return std::bind_front(
          &Refractor::project,
          std::make_shared<Refractor>(scan, parts, Tracer(*bvh, inputs.vertices), inputs.voxels));
    }
    return std::bind_front(&Projector::project, make_projector(scan, parts, kernel, bvh, inputs));
  };
  return ViewQueue(scan_, parts_, inputs, outputs, make);
}

}  // namespace reprise::reference
