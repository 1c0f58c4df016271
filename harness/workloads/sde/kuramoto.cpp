#include "harness/workloads/sde/kuramoto.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "harness/workloads/common/lattice.hpp"
#include "reference/sde/kuramoto.hpp"

namespace reprise::harness::sde_adapter {
namespace {

using std::int64_t;
using std::numbers::pi;

// The state is the outputs as they stand.
class Run : public Stepper {
 public:
  Run(const Population& setup, Bindings bindings, Engine engine)
      : Stepper(setup.ensemble.steps),
        setup_(setup),
        bindings_(std::move(bindings)),
        engine_(std::move(engine)) {}

  void initialise() override {
    const ArrayView& start = bindings_.inputs.at("start");
    bindings_.copy(bindings_.outputs.at("phases").data, start.data, start.spec.bytes());
    done_ = 0;
    frame_ = 0;
    take_frame();
  }

  void advance(int64_t steps) override {
    for (const int64_t end = done_ + steps; done_ < end;) {
      const int64_t stop = std::min(end, setup_.ensemble.step_of(frame_));
      engine_.advance(done_, stop - done_);
      done_ = stop;
      if (done_ == setup_.ensemble.step_of(frame_)) take_frame();
    }
  }

  void finish() override {}

  Arrays save() override {
    Arrays saved = allocate(setup_.output_specs());
    for (const auto& [name, array] : saved)
      bindings_.copy(array.data(), bindings_.outputs.at(name).data, array.spec().bytes());
    // What is still to come holds an earlier run's values.
    for (int64_t member = 0; member < setup_.ensemble.members; ++member) {
      const auto clear = [member](auto values, int64_t row, int64_t written) {
        std::ranges::fill(values.subspan(member * row + written, row - written), 0);
      };
      clear(saved.at("field").values<std::complex<double>>(), steps() + 1,
            done_ == 0 ? 0 : done_ + 1);
      clear(saved.at("histogram").values<int64_t>(), setup_.histogram_stride(),
            frame_ * setup_.bins);
    }
    saved.emplace("step", Array::of<int64_t>({2}, {done_, frame_}));
    return saved;
  }

  void load(const Arrays& saved) override {
    done_ = saved.at("step").values<int64_t>()[0];
    frame_ = saved.at("step").values<int64_t>()[1];
    for (const auto& [name, view] : bindings_.outputs)
      bindings_.copy(view.data, saved.at(name).data(), view.spec.bytes());
  }

 private:
  void take_frame() {
    engine_.count_phases(
        &bindings_.outputs.at("histogram").values<int64_t>()[frame_++ * setup_.bins]);
  }

  const Population& setup_;
  Bindings bindings_;
  Engine engine_;
  int64_t done_ = 0;
  int64_t frame_ = 0;  // The next to be taken.
};

class Synchronisation : public Problem {
 public:
  Synchronisation(Parameters& parameters, std::uint64_t seed) : setup_(parameters, seed) {}
  explicit Synchronisation(Population setup) : setup_(std::move(setup)) {}

  Specs input_specs() const override {
    Specs specs{{"start", setup_.output_specs().at("phases")},
                {"constants", setup_.constants.spec()}};
    if (setup_.has_frequencies) specs["frequencies"] = {setup_.dtype, {ensemble_.paths}};
    return specs;
  }

  Arrays make_inputs() override {
    const Array draws = setup_.make_draws();
    const std::span<double> values = draws.values<double>();
    for (double& phase : values.first(ensemble_.count())) phase = std::remainder(phase, 2 * pi);
    const auto row = [&](int64_t which, const Shape& shape) {
      return Array::copy_of({{DType::f64, shape}, &values[which * ensemble_.count()]})
          .converted(setup_.dtype);
    };
    Arrays inputs{{"start", row(0, setup_.scan.shape({ensemble_.paths}))},
                  {"constants", setup_.constants.clone()}};
    if (!setup_.has_frequencies) return inputs;
    const auto frequencies = values.last(ensemble_.count());
    if (!std::equal(frequencies.begin() + ensemble_.paths, frequencies.end(), frequencies.begin()))
      throw InputError("frequency cannot use a name that is in scan");
    inputs.emplace("frequencies", row(1, {ensemble_.paths}));
    return inputs;
  }

  Division division() const override { return {Division::Kind::steps, ensemble_.steps, "steps"}; }
  std::string random_stream() const override { return sde::philox_stream; }
  Verdict judge(const Evidence& evidence) const override {
    return judge_population(setup_, evidence);
  }

  Review review(const Specimen& specimen) override {
    for (int64_t member = 0; member < ensemble_.members; ++member) {
      if (is_unsettled(setup_, specimen.outputs, member)) {
        return {{doubt_length(
            setup_, "the order is not stationary, or changes too slowly for its error to hold")}};
      }
    }
    if (setup_.given.contains("dt") || setup_.given.contains("steps")) return {};
    Population coarse = setup_;
    coarse.double_dt();
    coarse.kuramoto.dt = coarse.dt;
    coarse.kuramoto.steps = coarse.ensemble.steps;
    Synchronisation variant(coarse);
    const std::optional<Arrays> outputs = specimen.rerun(variant, 0.5);
    for (int64_t member = 0; member < ensemble_.members; ++member) {
      if (!outputs || is_biased(setup_, order_of(setup_, specimen.outputs, member),
                                order_of(coarse, *outputs, member), 1))
        return {{doubt_dt(setup_, "doubling dt changes the order")}};
    }
    return {};
  }

  Plan plan(const Implementation& implementation) const override {
    return {.unsupported = implementation.from_paper
                               ? "the paper's program for this model is not known to us"
                               : "",
            .outputs = setup_.output_specs(),
            .work = setup_.work(),
            .synchronises = implementation.processor == Processor::gpu,
            .repeatable = true,
            .set_up = [this, implementation](const Bindings& bindings) {
              return std::make_unique<Run>(setup_, bindings, engine_for(implementation, bindings));
            }};
  }

  std::map<std::string, std::string> tables(const Arrays& /*inputs*/,
                                            const Arrays& outputs) const override {
    std::string scan = setup_.scan.csv_header() + "order,order_error\n";
    std::string history = setup_.scan.csv_header() + "t,order,mean_phase\n";
    for (int64_t member = 0; member < ensemble_.members; ++member) {
      const Estimate order = order_of(setup_, outputs, member);
      scan += setup_.scan.csv_cells(member) +
              lattice_adapter::csv_line(std::array{order.value, order.error});
      for (int64_t frame = 0; frame <= ensemble_.frames; ++frame) {
        const int64_t step = ensemble_.step_of(frame);
        const std::complex<double> field =
            outputs.at("field").at(member * (ensemble_.steps + 1) + step);
        history += setup_.scan.csv_cells(member) +
                   lattice_adapter::csv_line(
                       std::array{static_cast<double>(step) * setup_.dt, abs(field), arg(field)});
      }
    }
    return {{"scan.csv", scan}, {"order.csv", history}};
  }

  Specs port_outputs() const override { return {{"estimate", {DType::f64, {ensemble_.members}}}}; }
  Arrays in_port_terms(const Arrays& /*inputs*/, const Arrays& outputs) const override {
    Arrays terms = allocate(port_outputs());
    for (int64_t member = 0; double& order : terms.at("estimate").values<double>())
      order = order_of(setup_, outputs, member++).value;
    return terms;
  }

 private:
  Engine engine_for(const Implementation& implementation, const Bindings& bindings) const {
    if constexpr (built_with_cuda) {
      if (implementation.processor == Processor::gpu) return gpu_engine(setup_, bindings);
    }
    return with_type<float, double>(setup_.dtype, [&]<class Real>(Real) {
      const auto arrays = oscillators_of<Real>(bindings);
      return Engine{std::bind_front(reference::advance_kuramoto<Real>, setup_.kuramoto, arrays),
                    std::bind_front(reference::count_phases<Real>, setup_.kuramoto, arrays.phases,
                                    setup_.bins, setup_.histogram_stride())};
    });
  }

  Population setup_;
  const sde::Ensemble& ensemble_ = setup_.ensemble;
};

}  // namespace

Population::Population(Parameters& parameters, std::uint64_t seed)
    : Setup(parameters, seed),
      bins(static_cast<int>(parameters.integer("bins"))),
      has_frequencies(parameters.has("frequency")) {
  if (parameters.text("generator") != "philox")
    throw InputError("model=kuramoto needs generator=philox");
  if (!std::in_range<std::uint32_t>(ensemble.steps))
    throw InputError("model=kuramoto takes fewer than 2^32 steps");
  if (!parameters.has("method")) parameters.resolve("method", "srk2");
  understood.insert("bins");
  const std::vector<std::string> dynamic{"coupling", "noise"};
  for (const std::string& name : dynamic) names.add(name);
  add_draw(parameters, "x0", "2*pi*u");
  if (has_frequencies) add_draw(parameters, "frequency", "");
  fix_constants(parameters, dynamic);
  kuramoto = {ensemble.members,
              ensemble.paths,
              ensemble.steps,
              dt,
              parameters.text("method") == "srk2",
              seed};
}

Specs Population::output_specs() const {
  return {{"phases", {dtype, scan.shape({ensemble.paths})}},
          {"field", {DType::c128, scan.shape({ensemble.steps + 1})}},
          {"histogram", {DType::i64, scan.shape({ensemble.frames + 1, bins})}}};
}

std::unique_ptr<Problem> prepare_kuramoto(Parameters& parameters, std::uint64_t seed) {
  return std::make_unique<Synchronisation>(parameters, seed);
}

}  // namespace reprise::harness::sde_adapter
