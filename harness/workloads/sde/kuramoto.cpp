#include "harness/workloads/sde/kuramoto.hpp"

#include "harness/workloads/sde/plots.hpp"
#include "reference/sde/order.hpp"
#include "reference/sde/steps.hpp"

namespace reprise::harness::sde_adapter {
namespace {

using std::int64_t;

// The state is the outputs as they stand.
class Run : public Stepper {
 public:
  Run(const Population& setup, const Bindings& bindings, Engine engine)
      : Stepper(setup.steps, bindings), setup_(setup), engine_(std::move(engine)) {
    keep_outputs();
    keep_numbers("step", {&done_, &frame_});
  }

 private:
  void start() override {
    const ArrayView& first = starts.in(bindings_);
    bindings_.copy(phases.in(bindings_).data, first.data, first.spec.bytes());
    engine_.measure();
    frame_ = 0;
    take_frame();
  }

  void after_loading(const Arrays& /*state*/) override { engine_.measure(); }

  void take_steps(int64_t first, int64_t count) override {
    for (const int64_t end = first + count; first < end;) {
      const int64_t stop = std::min(end, setup_.ensemble.step_of(frame_));
      engine_.advance(first, stop - first);
      first = stop;
      if (stop == setup_.ensemble.step_of(frame_)) take_frame();
    }
  }

  // What is still to come holds an earlier run's values.
  void before_saving() override {
    const auto clear = [&]<class T>(std::span<T> all, int64_t written) {
      const int64_t row = std::ssize(all) / setup_.ensemble.members;
      std::vector<T> copy(all.size());
      bindings_.copy(copy.data(), all.data(), all.size_bytes());
      for (auto own = copy.begin(); own != copy.end(); own += row)
        std::fill(own + written, own + row, T{});
      bindings_.copy(all.data(), copy.data(), all.size_bytes());
    };
    clear(field(bindings_), done_ == 0 ? 0 : done_ + 1);
    clear(histogram(bindings_), frame_ * setup_.bins);
  }

  void take_frame() { engine_.count_phases(histogram(bindings_).data() + frame_++ * setup_.bins); }

  const Population& setup_;
  Engine engine_;
  int64_t frame_ = 0;  // The next to be taken.
};

}  // namespace

std::unique_ptr<Runner> make_stepper(const Population& setup, const Bindings& bindings,
                                     Engine engine) {
  return std::make_unique<Run>(setup, bindings, std::move(engine));
}

Population::Population(const Request& request) : Setup(request) {
  if (generator != sde::Generator::philox)
    throw InputError("model=kuramoto needs generator=philox");
  if (!std::in_range<std::uint32_t>(steps))
    throw InputError("model=kuramoto takes fewer than 2^32 steps");
  fall_back(method, sde::Method::srk2);
  understood_.insert("bins");
  const std::vector<std::string> dynamic{"coupling", "noise"};
  for (const std::string& name : dynamic) names_.add(name);
  add_draw(x.start, "2*pi*u");
  if (has(frequency)) add_draw(frequency, "");
  fix_constants(dynamic);
}

void Population::declare(Problem& problem) const {
  Specs specs{starts.shaped(dtype, scan.shape({paths}))};
  if (has(frequency)) specs.insert(frequencies.shaped(dtype, {paths}));
  problem.inputs(specs, [this] { return *made_inputs = make_inputs(); });
  declare_shared(problem, [this](const Arrays& /*inputs*/, const Arrays& outputs, int64_t member) {
    return order(outputs, member).value;
  });
  problem.outputs({phases.shaped(dtype, scan.shape({paths})), field.shaped(scan.shape({steps + 1})),
                   histogram.shaped(scan.shape({ensemble.frames + 1, bins}))});
  problem.steps(steps, "steps");
  problem.adjust = [this](const Implementation& implementation, Plan& plan) {
    plan.can_finish = implementation.name == "simd";
    if (implementation.processor == Processor::cpu)
      plan.working_bytes = static_cast<double>(ensemble.count() * (is_single() ? 12 : 24));
    plan.synchronises = implementation.processor == Processor::gpu;
    if (implementation.from_paper)
      plan.unsupported = "the paper's program for this model is not known to us";
  };
  declare_checks(*this, problem);
  problem.review = std::bind_front(&Population::review, this);
  problem.files = std::bind_front(&Population::files, this);
}

Arrays Population::make_inputs() const {
  const Array draws = make_draws();
  const std::span<double> values = draws.values<double>();
  for (double& angle : values.first(ensemble.count())) {
    if (std::abs(angle) > std::numbers::pi) angle = std::remainder(angle, 2 * std::numbers::pi);
  }
  const auto row = [&](int64_t which, const Shape& shape) {
    return Array::copy_of({{DType::f64, shape}, &values[which * ensemble.count()]})
        .converted(dtype);
  };
  Arrays inputs{{starts.name, row(0, scan.shape({paths}))}};
  if (!has(frequency)) return inputs;
  const auto all = values.last(ensemble.count());
  if (!std::equal(all.begin() + paths, all.end(), all.begin()))
    throw InputError("frequency cannot use a name that is in scan");
  inputs.emplace(frequencies.name, row(1, {paths}));
  return inputs;
}

Estimate Population::order(const Arrays& outputs, int64_t member) const {
  return sde::order_of(measured_field(outputs, member));
}

Review Population::review(const Specimen& specimen) const {
  for (int64_t member = 0; member < ensemble.members; ++member) {
    // A scan has many tries, and is allowed more.
    if (sde::order_correlation(measured_field(specimen.outputs, member)) >
        (scan.empty() ? 0.4 : 0.6))
      return {{doubt_length(
          "the order is not stationary, or changes too slowly for its error to hold")}};
  }
  if (!is_dt_free()) return {};
  Population coarse = *this;
  coarse.double_dt();
  const std::optional<Arrays> outputs = specimen.rerun(coarse, 0.5);
  for (int64_t member = 0; member < ensemble.members; ++member) {
    if (!outputs ||
        is_biased(ensemble, order(specimen.outputs, member), coarse.order(*outputs, member), 1))
      return {{doubt_dt("doubling dt changes the order")}};
  }
  return {};
}

Problem::Files Population::files(const Arrays& /*inputs*/, const Arrays& outputs) const {
  std::string points = scan.csv_header() + "order,order_error\n";
  std::string history = scan.csv_header() + "t,order,mean_phase\n";
  for (int64_t member = 0; member < ensemble.members; ++member) {
    const Estimate found = order(outputs, member);
    points += scan.csv_cells(member) + csv_line(std::array{found.value, found.error});
    for (int64_t frame = 0; frame <= ensemble.frames; ++frame) {
      const int64_t step = ensemble.step_of(frame);
      const Complex mean = field(outputs)[member * (steps + 1) + step];
      history += scan.csv_cells(member) +
                 csv_line(std::array{static_cast<double>(step) * dt, abs(mean), arg(mean)});
    }
  }
  return with_plots({{"scan.csv", points}, {"order.csv", history}}, *this);
}

}  // namespace reprise::harness::sde_adapter
