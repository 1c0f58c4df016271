#include "harness/workloads/heat/runner.hpp"

#include <cstring>

#include "reference/heat/serial.hpp"

namespace reprise::harness::heat_adapter {
namespace {

using heat::Position;
using std::int64_t;

class SerialEngine : public Engine {
 public:
  SerialEngine(const Setup& setup, const Bindings& bindings)
      : setup_(setup),
        sample_(setup.is_coupled() ? Units(setup.walkers) : bindings.units),
        phases_(bindings.inputs.at("phases").values<std::uint8_t>().data()),
        positions_(static_cast<Position*>(bindings.outputs.at("positions").data)),
        carried_(setup.is_transient ? bindings.outputs.at("carried").values<int64_t>().data()
                                    : nullptr),
        labels_(setup.is_coupled() ? setup.box().voxels() : 0) {}

  void copy_rows(void* to, const void* from, int64_t bytes) override {
    for (int64_t i = 0; i < sample_.size(); ++i)
      std::memcpy(static_cast<char*>(to) + sample_[i] * bytes,
                  static_cast<const char*>(from) + sample_[i] * bytes, bytes);
  }

  void label() override {
    if (setup_.is_coupled()) census().label(setup_.levels, phases_, labels_.data());
  }

  void walk(int64_t first, int64_t count) override {
    int64_t unused = 0;
    for (int64_t i = 0; i < sample_.size(); ++i) {
      const int64_t id = sample_[i];
      reference::walk(rules_, labels_.empty() ? phases_ : labels_.data(), id, first, count,
                      positions_[id], carried_ == nullptr ? unused : carried_[id]);
    }
  }

  void measure(float* temperatures, std::uint32_t* counts) override {
    census().write(setup_.scale, temperatures, counts);
  }

 private:
  reference::Census census() const {
    reference::Census taken(setup_.box(), setup_.cells());
    for (int64_t i = 0; i < sample_.size(); ++i)
      taken.add(positions_[sample_[i]], carried_[sample_[i]]);
    return taken;
  }

  const Setup& setup_;
  heat::Rules rules_ = setup_.rules();
  Units sample_;
  const std::uint8_t* phases_;
  Position* positions_;
  int64_t* carried_;
  std::vector<std::uint8_t> labels_;
};

// The state lives in the outputs.
class Walk : public Stepper {
 public:
  Walk(const Setup& setup, Bindings bindings, std::unique_ptr<Engine> engine)
      : Stepper(setup.steps() / setup.refresh),
        setup_(setup),
        bindings_(std::move(bindings)),
        engine_(std::move(engine)) {}

  void initialise() override {
    engine_->copy_rows(output("positions"), bindings_.inputs.at("start").data, sizeof(Position));
    if (setup_.is_transient)
      engine_->copy_rows(output("carried"), bindings_.inputs.at("start_carried").data,
                         sizeof(int64_t));
    done_ = 0;
    is_labelled_ = false;
  }

  void advance(int64_t steps) override {
    for (const int64_t end = done_ + steps * setup_.refresh; done_ < end;) {
      if (!is_labelled_) engine_->label();
      is_labelled_ = !setup_.is_coupled();
      const int64_t leg = setup_.is_coupled() ? setup_.refresh : setup_.frame_steps;
      const int64_t count = std::min(end - done_, leg - done_ % leg);
      engine_->walk(done_, count);
      done_ += count;
      if (done_ % setup_.frame_steps == 0) record(done_ / setup_.frame_steps - 1);
    }
  }

  void finish() override {}

  Arrays save() override {
    Arrays state{{"step", Array::of<int64_t>({}, {done_})}};
    for (const auto& [name, view] : bindings_.outputs) {
      ArraySpec spec = view.spec;
      if (name != "positions" && name != "carried") spec.shape[0] = done_ / setup_.frame_steps;
      const Array& copy = state.emplace(name, spec).first->second;
      if (spec.count() > 0) bindings_.copy(copy.data(), view.data, spec.bytes());
    }
    return state;
  }

  void load(const Arrays& state) override {
    done_ = state.at("step").values<int64_t>()[0];
    is_labelled_ = false;
    for (const auto& [name, view] : bindings_.outputs) {
      const Array& saved = state.at(name);
      if (saved.spec().count() > 0) bindings_.copy(view.data, saved.data(), saved.spec().bytes());
    }
  }

 private:
  template <class T = char>
  T* output(const char* name) const {
    return static_cast<T*>(bindings_.outputs.at(name).data);
  }

  void record(int64_t frame) {
    const int64_t first = frame * (setup_.is_transient ? setup_.cells().count() : setup_.walkers);
    if (setup_.is_transient)
      return engine_->measure(output<float>("temperature") + first,
                              output<std::uint32_t>("counts") + first);
    engine_->copy_rows(output<Position>("path") + first, output("positions"), sizeof(Position));
  }

  const Setup& setup_;
  Bindings bindings_;
  std::unique_ptr<Engine> engine_;
  int64_t done_ = 0;  // Attempts.
  bool is_labelled_ = false;
};

}  // namespace

std::unique_ptr<Engine> serial_engine(const Setup& setup, const Bindings& bindings) {
  return std::make_unique<SerialEngine>(setup, bindings);
}

std::unique_ptr<Runner> make_walk(const Setup& setup, const Bindings& bindings,
                                  std::unique_ptr<Engine> engine) {
  return std::make_unique<Walk>(setup, bindings, std::move(engine));
}

}  // namespace reprise::harness::heat_adapter
