#include "harness/workloads/trg/runners.hpp"

#include <cmath>

#include "harness/core/workload/state.hpp"
#include "reference/support/splitmix.hpp"
#include "reference/trg/serial.hpp"

namespace reprise::harness::trg_adapter {
namespace {

// A multiply-add is two operations.
struct Operations {
  Operations(const trg::Schedule& schedule, const trg::Shape& shape) {
    const auto h = static_cast<double>(shape.horizontal);
    const auto v = static_cast<double>(shape.vertical);
    const auto kept = static_cast<double>(schedule.kept(shape));
    closing = 2 * std::pow(h, 4) * v * v;
    environment = 2 * std::pow(h * v, 3) + closing;
    slice = 2 * (h * v) * (h * v) * (h + h * v + kept);
    contraction = kept * slice;
  }

  double closing;
  double environment;
  double slice;
  double contraction;
};

// Of one tensor in one run.
double contraction_operations(const trg::Schedule& schedule) {
  double sum = 0;
  for (int move = 0; move < schedule.moves(); ++move)
    sum += Operations(schedule, schedule.after(move)).contraction;
  return sum;
}

// A step is one whole run, of which a scan has many. The state is the outputs.
template <class T>
class ScanRunner : public Stepper {
 public:
  ScanRunner(const Setup& setup, Bindings bindings, Renormalise<T> renormalise)
      : Stepper(setup.run_count()),
        setup_(setup),
        bindings_(std::move(bindings)),
        renormalise_(std::move(renormalise)) {}

  void initialise() override { done_ = 0; }

  void advance(std::int64_t steps) override {
    const trg::LastMove<T> last{tensor("previous"), tensor("isometry"), tensor("tensors")};
    const auto runs = static_cast<double>(setup_.run_count());
    for (; steps > 0; --steps) {
      const std::int64_t run = setup_.run_count() - ++done_;
      const auto report = [&](double moves) {
        progress(1 - (static_cast<double>(run + 1) - moves / setup_.schedule.moves()) / runs);
      };
      record(run, renormalise_(setup_.network<T>(bindings_.inputs, run), last, report));
    }
  }

  void finish() override {}

  Arrays save() override {
    Arrays state = download(bindings_, bindings_.outputs);
    state.emplace("step", Array::of<std::int64_t>({}, {done_}));
    return state;
  }

  void load(const Arrays& state) override {
    done_ = state.at("step").values<std::int64_t>()[0];
    upload(bindings_, state, bindings_.outputs);
  }

 private:
  T* tensor(const std::string& name) const {
    return bindings_.outputs.contains(name) ? bindings_.outputs.at(name).template values<T>().data()
                                            : nullptr;
  }

  void write_row(const std::string& name, std::int64_t row, std::span<const double> values) const {
    if (values.empty()) return;
    bindings_.copy(&bindings_.outputs.at(name).template values<double>()[row * values.size()],
                   values.data(), static_cast<std::int64_t>(values.size_bytes()));
  }

  void record(std::int64_t run, const trg::Outcome& outcome) const {
    double log_scale = 0;
    if (!setup_.custom()) {
      bindings_.copy(&log_scale, &bindings_.inputs.at("log_scale").template values<double>()[run],
                     sizeof log_scale);
    }
    write_row("free_energy", run,
              std::array{-setup_.runs[run].temperature * (outcome.log_z + log_scale)});
    write_row("orders", run, outcome.orders);
    write_row("ratios", run, outcome.ratios);
    write_row("norms", run, outcome.norms);
    write_row("discarded", run, outcome.discarded);
    if (run > 0) return;
    write_row("spectrum", 0, outcome.spectrum);
    write_row("torus", 0, outcome.torus);
  }

  const Setup& setup_;
  Bindings bindings_;
  Renormalise<T> renormalise_;
  std::int64_t done_ = 0;
};

// Its time is scaled by the contractions' operations alone. Q and its eigenvectors are left out,
// so the reference comes out faster than it is.
template <class T>
std::unique_ptr<Runner> make_part_runner(const Setup& setup, const Bindings& bindings) {
  const StandIn stand_in(setup);
  const trg::Shape shape = setup.last_move();
  const T* tensor = stand_in.tensor.values<T>().data();
  const auto contraction = std::make_shared<reference::Contraction<T>>(
      shape, setup.schedule.kept(shape), tensor, tensor, stand_in.isometry.values<T>().data());
  const double part = Operations(setup.schedule, shape).slice *
                      static_cast<double>(stand_in.height) / static_cast<double>(shape.vertical);
  const double all = contraction_operations(setup.schedule) *
                     static_cast<double>(setup.tensors() * setup.run_count());
  return make_counting_runner([contraction, work = count_work(setup).amount * part / all,
                               result = bindings.outputs.at("tensors")](const Progress&) {
    contraction->compute_part(0, 0, result.template values<T>().data());
    return work;
  });
}

Array random_array(const ArraySpec& spec, std::uint64_t seed) {
  Array array(spec);
  with_type<float, double>(spec.dtype, [&]<class T>(T) {
    std::uint64_t draw = 0;
    for (T& value : array.values<T>()) value = SplitMix(seed).signed_uniform(draw++);
  });
  return array;
}

}  // namespace

StandIn::StandIn(const Setup& setup)
    : tensor(random_array({setup.dtype, {setup.last_move().count()}}, setup.seed)),
      isometry(random_array(setup.output_specs().at("isometry"), ~setup.seed)),
      height(reference::Contraction<double>::part_height(setup.last_move())) {}

template <class T>
std::unique_ptr<Runner> make_scan_runner(const Setup& setup, const Bindings& bindings,
                                         Renormalise<T> renormalise) {
  return std::make_unique<ScanRunner<T>>(setup, bindings, std::move(renormalise));
}
template std::unique_ptr<Runner> make_scan_runner(const Setup&, const Bindings&,
                                                  Renormalise<float>);
template std::unique_ptr<Runner> make_scan_runner(const Setup&, const Bindings&,
                                                  Renormalise<double>);

Work count_work(const Setup& setup, int sectors) {
  const trg::Schedule& schedule = setup.schedule;
  const trg::Shape full{schedule.bond, schedule.bond};
  double moves = 0;
  double operations = setup.tensors() * contraction_operations(schedule);
  for (int move = 0; move < schedule.moves(); ++move) {
    const auto [h, v] = schedule.after(move);
    moves += std::min(h, v) >= schedule.bond ? 1 : 0;
    operations += Operations(schedule, {h, v}).environment;
  }
  // A run that never gets there is counted by its operations.
  if (moves == 0) moves = contraction_operations(schedule) / Operations(schedule, full).contraction;
  operations = operations / (sectors * sectors) +
               setup.tensors() * Operations(schedule, schedule.last()).closing;
  const auto runs = static_cast<double>(setup.run_count());
  const char* unit = setup.dtype == DType::f64 ? resource::fp64_tensor : resource::fp32;
  return {runs * moves / 2, "iterations/s", {{unit, runs * operations}}};
}

Division divide(const Setup& setup) {
  const trg::Schedule& schedule = setup.schedule;
  // A part of the last move cannot stand for a first one that is far larger.
  if (schedule.moves() == 0 || schedule.first.count() > 2 * setup.last_move().count()) return {};
  return {Division::Kind::units,
          setup.run_count() * schedule.moves() * schedule.kept(setup.last_move()), "slices",
          "a random sample of the first point's last move, from each implementation's own state"};
}

Plan serial_plan(const Setup& setup) {
  // The old and new tensors, and four arrays of their size on the way to Q.
  double largest = 0;
  for (int made = 0; made <= setup.schedule.moves(); ++made) {
    const trg::Shape shape = setup.schedule.after(made);
    largest = std::max(largest, std::pow(std::max(shape.side(), shape.pairs()), 2));
  }
  const double bytes = largest * static_cast<double>(element_bytes(setup.dtype));
  return {.outputs = setup.output_specs(),
          .work = count_work(setup),
          .set_up =
              [&setup](const Bindings& bindings) {
                return setup.with_scalar([&]<class T>(T) {
                  if (bindings.units.size() < divide(setup).count)
                    return make_part_runner<T>(setup, bindings);
                  return make_scan_runner<T>(setup, bindings,
                                             std::bind_front(reference::hotrg<T>, setup.schedule));
                });
              },
          .working_bytes = (2 * setup.tensors() + 4) * bytes};
}

}  // namespace reprise::harness::trg_adapter
