#include "reference/xray/straight.hpp"

namespace reprise::xray {
namespace {

class TracingCaster : public Caster {
 public:
  TracingCaster(const Scan& scan, const Tracer& tracer) : scan_(scan), tracer_(tracer) {}

  void find_chords(const Layer& layer, std::span<double> chords) override {
    auto chord = chords.begin();
    for (int row = 0; row < scan_.rows; ++row) {
      for (int col = 0; col < scan_.cols; ++col)
        *chord++ = tracer_.chord(layer.part, layer.shot.ray(col, row).seen_from(layer.pose));
    }
  }

  void add_gradient(const Layer& layer, std::span<const double> weights, Vec* gradient) override {
    Ray ray;
    double weight = 0;
    const std::function add = [&](const Crossing& crossing) {
      const Vec normal = tracer_.normal(crossing);
      const double cosine = std::max(std::abs(dot(normal, ray.direction)), least_cosine);
      for (int k = 0; k < 3; ++k) {
        Vec& sum = gradient[tracer_.face(crossing)[k]];
        sum = sum + weight * crossing.weights[k] / cosine * normal;
      }
    };
    for (int row = 0; row < scan_.rows; ++row) {
      for (int col = 0; col < scan_.cols; ++col) {
        weight = weights[std::int64_t{row} * scan_.cols + col];
        if (weight == 0) continue;
        ray = layer.shot.ray(col, row).seen_from(layer.pose);
        tracer_.cross(layer.part, ray, ray.end, add);
      }
    }
  }

 private:
  const Scan& scan_;
  Tracer tracer_;
};

}  // namespace

std::unique_ptr<Caster> make_tracing_caster(const Scan& scan, const Tracer& tracer) {
  return std::make_unique<TracingCaster>(scan, tracer);
}

Projector::Projector(const Scan& scan, int parts, const Inputs& inputs,
                     std::unique_ptr<Caster> caster)
    : scan_(scan),
      parts_(parts),
      inputs_(inputs),
      caster_(std::move(caster)),
      images_(scan.samples.size() * parts * scan.pixels()),
      paths_(scan.samples.size()) {}

std::span<double> Projector::image(std::size_t layer) {
  return std::span(images_).subspan(layer * scan_.pixels(), scan_.pixels());
}

void Projector::project(std::int64_t view, const Outputs& outputs) {
  layers_.clear();
  for (const Sample& sample : scan_.samples) {
    for (int part = 0; part < parts_; ++part)
      layers_.push_back({Shot(scan_, view, sample), part, scan_.pose(view, part)});
  }
  for (std::size_t i = 0; i < layers_.size(); ++i) caster_->find_chords(layers_[i], image(i));

  const bool only_scales = scan_.is_plain() && parts_ == 1 && !outputs.leaks && !outputs.gradient;
  for (int row = 0; row < scan_.rows; ++row) {
    if (only_scales) {
      std::ranges::transform(
          image(0).subspan(std::int64_t{row} * scan_.cols, scan_.cols),
          outputs.projections + scan_.index(view, row, 0),
          [mu = scan_.spectrum[0].mu[0]](double chord) { return static_cast<float>(mu * chord); });
    } else {
      for (int col = 0; col < scan_.cols; ++col) finish_pixel(view, row, col, outputs);
    }
  }
  for (std::size_t i = 0; outputs.gradient != nullptr && i < layers_.size(); ++i)
    caster_->add_gradient(layers_[i], image(i), outputs.gradient);
}

void Projector::finish_pixel(std::int64_t view, int row, int col, const Outputs& outputs) {
  const auto stored = [&](std::size_t ray, int part) -> double& {
    return image(ray * parts_ + part)[std::int64_t{row} * scan_.cols + col];
  };
  bool leaks = false;
  for (std::size_t ray = 0; ray < paths_.size(); ++ray) {
    for (int part = 0; part < parts_; ++part) {
      leaks = leaks || std::isnan(stored(ray, part));
      paths_[ray].chords[part] = std::isnan(stored(ray, part)) ? 0 : stored(ray, part);
    }
    if (inputs_.voxels != nullptr) {
      paths_[ray].voxels =
          integrate_volume(scan_.volume, inputs_.voxels, layers_[ray * parts_].shot.ray(col, row));
    }
  }
  const double p = mix(scan_, paths_);
  const std::int64_t index = scan_.index(view, row, col);
  outputs.projections[index] = static_cast<float>(leaks && !outputs.leaks ? std::nan("") : p);
  if (outputs.leaks != nullptr) outputs.leaks[index] = leaks ? 1 : 0;
  if (outputs.gradient == nullptr) return;

  const double residual = p - (inputs_.measured != nullptr ? inputs_.measured[index] : 0);
  for (std::size_t ray = 0; ray < paths_.size(); ++ray) {
    const auto slopes = slopes_of(scan_, paths_[ray], p);
    for (int part = 0; part < parts_; ++part) stored(ray, part) = residual * slopes[part];
  }
}

}  // namespace reprise::xray
