#include "harness/workloads/tebd/evolver.hpp"

#include <cstring>

#include "reference/tebd/chain.hpp"
#include "reference/tebd/peps.hpp"

namespace reprise::harness::tebd_adapter {
namespace {

class Evolver : public Stepper {
 public:
  Evolver(const Setup& setup, const Bindings& bindings, Engine engine)
      : Stepper(setup.schedule.steps()),
        setup_(setup),
        state_(state_specs(setup)),
        inputs_(bindings.inputs),
        outputs_(bindings.outputs),
        engine_(std::move(engine)) {}

  void initialise() override {
    for (const auto& [name, spec] : state_)
      engine_.copy(outputs_.at(name).data, inputs_.at(name).data, spec.bytes());
    done_ = 0;
    measure();
  }

  void advance(std::int64_t steps) override {
    for (const std::int64_t end = done_ + steps; done_ < end;) {
      for (const tebd::Layer& layer : setup_.layers(done_)) engine_.update(layer);
      if (setup_.schedule.measured_after(++done_)) measure();
    }
  }

  void finish() override {}

  Arrays save() override {
    Arrays saved{{"step", Array::of<std::int64_t>({}, {done_})}};
    for (const auto& [name, view] : outputs_) {
      const Array& copy = saved.emplace(name, Array(view.spec)).first->second;
      poison({{name, copy}});
      engine_.copy(copy.data(), view.data, written_bytes(name));
    }
    engine_.wait();
    return saved;
  }

  void load(const Arrays& saved) override {
    done_ = saved.at("step").values<std::int64_t>()[0];
    for (const auto& [name, view] : outputs_)
      engine_.copy(view.data, saved.at(name).data(), written_bytes(name));
    engine_.wait();
  }

 private:
  std::int64_t row_bytes(const std::string& name) const {
    return outputs_.at(name).spec.bytes() / setup_.schedule.rows();
  }

  // The rows of measurements still to come are no part of the state.
  std::int64_t written_bytes(const std::string& name) const {
    if (state_.contains(name)) return state_.at(name).bytes();
    return (setup_.schedule.row_after(done_) + (setup_.schedule.measured_after(done_) ? 1 : 0)) *
           row_bytes(name);
  }

  void* current_row(const std::string& name) const {
    return static_cast<char*>(outputs_.at(name).data) +
           setup_.schedule.row_after(done_) * row_bytes(name);
  }

  // A PEPS is only copied here. Contracting it is not part of the simple update, and is not timed.
  void measure() const {
    if (!setup_.square) {
      return engine_.measure(static_cast<tebd::Reading*>(current_row("history")),
                             static_cast<tebd::Spin*>(current_row("spins")));
    }
    for (const auto& [name, spec] : state_)
      engine_.copy(current_row("past_" + name), outputs_.at(name).data, spec.bytes());
  }

  const Setup& setup_;
  Specs state_;
  Views inputs_;
  Views outputs_;
  Engine engine_;
  std::int64_t done_ = 0;
};

}  // namespace

Engine serial_engine(const Setup& setup, const Bindings& bindings) {
  Engine engine{
      .copy = [](void* to, const void* from, std::int64_t bytes) { std::memcpy(to, from, bytes); },
      .wait = [] {}};
  if (setup.square) {
    engine.update = [square = square_of(setup, bindings.outputs),
                     inputs = bindings.inputs](const tebd::Layer& layer) {
      reference::update_layer(square, gates_of<double>(inputs, layer), layer.bonds);
    };
    return engine;
  }
  setup.with_scalar([&]<class T>(T) {
    const tebd::Chain<T> chain = chain_of<T>(setup, bindings.outputs);
    engine.update = [chain, inputs = bindings.inputs](const tebd::Layer& layer) {
      const T* gates = gates_of<T>(inputs, layer);
      for (std::int64_t set = 0; set < chain.shape.sets; ++set) {
        for (int site = layer.bonds; site + 1 < chain.shape.sites; site += 2)
          reference::update_bond(chain, gates, set, site);
      }
    };
    engine.measure = [chain, terms = bindings.inputs.at("terms").values<T>().data()](
                         tebd::Reading* readings, tebd::Spin* spins) {
      for (std::int64_t set = 0; set < chain.shape.sets; ++set) {
        readings[set] =
            reference::measure_chain(chain, terms, set, spins + set * chain.shape.sites);
      }
    };
  });
  return engine;
}

std::unique_ptr<Runner> make_evolver(const Setup& setup, const Bindings& bindings, Engine engine) {
  return std::make_unique<Evolver>(setup, bindings, std::move(engine));
}

}  // namespace reprise::harness::tebd_adapter
