// The workload's arrays, and the inputs: bond terms, gates and the state to start from.
#include <cstring>

#include "harness/core/support/host.hpp"
#include "harness/workloads/tebd/setup.hpp"
#include "reference/support/scalar.hpp"
#include "reference/tebd/chain.hpp"

namespace reprise::harness::tebd_adapter {
namespace {

template <class T>
T* put(const tebd::Term& term, T* out) {
  for (const std::complex<double> value : term) {
    if constexpr (is_complex_v<T>) {
      *out++ = value;
    } else {
      *out++ = value.real();
    }
  }
  return out;
}

template <class T>
void write_terms_and_gates(const Setup& setup, const Arrays& inputs) {
  T* terms = inputs.at("terms").values<T>().data();
  for (const tebd::Terms& set : setup.terms) {
    for (const tebd::Term& term : set) terms = put(term, terms);
  }
  T* gates = inputs.at("gates").values<T>().data();
  for (const tebd::Stage& stage : setup.schedule.stages()) {
    for (const double dt : {stage.dt / 2, stage.dt}) {
      const auto z = setup.real_time ? std::complex(0.0, dt) : dt;
      for (const tebd::Terms& set : setup.terms) {
        for (const tebd::Term& term : set) gates = put(tebd::gate(term, z), gates);
      }
    }
  }
}

// Every bond has dimension 1.
template <class T>
void write_product_state(const Setup& setup, const Arrays& inputs) {
  std::vector<double> amplitudes;
  const std::span<T> tensors = inputs.at("tensors").values<T>();
  const std::int64_t sites = setup.sets() * setup.sites();
  const std::int64_t size = std::ssize(tensors) / sites;
  const std::int64_t state_stride = setup.square ? size / setup.d : setup.chi;
  for (std::int64_t site = 0; site < sites; ++site) {
    if (site % setup.sites() == 0) amplitudes = setup.start_amplitudes(site / setup.sites());
    for (int s = 0; s < setup.d; ++s)
      tensors[site * size + s * state_stride] = amplitudes[site % setup.sites() * setup.d + s];
  }
  const std::span<double> weights = inputs.at("weights").values<double>();
  for (std::size_t i = 0; i < weights.size(); i += setup.chi) weights[i] = 1;
  if (!setup.square) std::ranges::fill(inputs.at("dims").values<std::int32_t>(), 1);
}

template <class T>
void make_head_start(const Setup& setup, const Views& inputs) {
  const tebd::Chain<T> chain = chain_of<T>(setup, inputs);
  const tebd::Schedule schedule({{setup.schedule.stages().front().dt, setup.head_start}},
                                setup.head_start);
  for (std::int64_t step = 0; step < setup.head_start; ++step) {
    for (const tebd::Layer& layer : schedule.chain_layers(step)) {
      const int bonds = chain.shape.bonds_in_layer(layer.bonds);
      parallel_for(setup.sets() * bonds, [&](std::int64_t i) {
        reference::update_bond(chain, gates_of<T>(inputs, layer), i / bonds,
                               layer.bonds + 2 * static_cast<int>(i % bonds));
      });
    }
  }
}

}  // namespace

Specs state_specs(const Setup& setup) {
  const std::int64_t sets = setup.sets();
  const int chi = setup.chi;
  if (setup.square) {
    return {{"tensors", {DType::f64, {sets, setup.ly, setup.lx, setup.d, chi, chi, chi, chi}}},
            {"weights", {DType::f64, {sets, setup.ly, setup.lx, 2, chi}}},
            {"losses", {DType::f64, {sets, setup.ly, setup.lx, 2, 2}}}};
  }
  return {{"tensors", {setup.dtype, {sets, setup.lx, chi, setup.d, chi}}},
          {"weights", {DType::f64, {sets, setup.lx + 1, chi}}},
          {"dims", {DType::i32, {sets, setup.lx + 1}}},
          {"losses", {DType::f64, {sets, setup.lx + 1, 2}}}};
}

Specs input_specs(const Setup& setup) {
  Specs specs = state_specs(setup);
  const int side = setup.d * setup.d;
  specs["terms"] = {setup.dtype, {setup.sets(), 3, side, side}};
  specs["gates"] = {setup.dtype,
                    {std::ssize(setup.schedule.stages()), 2, setup.sets(), 3, side, side}};
  return specs;
}

Specs output_specs(const Setup& setup) {
  Specs specs = state_specs(setup);
  const std::int64_t rows = setup.schedule.rows();
  if (!setup.square) {
    specs["history"] = {DType::f64, {rows, setup.sets(), 4}};
    specs["spins"] = {DType::f64, {rows, setup.sets(), setup.lx, 2}};
    return specs;
  }
  for (auto [name, spec] : state_specs(setup)) {
    spec.shape.insert(spec.shape.begin(), rows);
    specs["past_" + name] = spec;
  }
  return specs;
}

tebd::Square square_of(const Setup& setup, const Views& state, std::optional<std::int64_t> row) {
  const auto data = [&](const std::string& name) {
    if (!row) return state.at(name).values<double>().data();
    return state.at("past_" + name).values<double>().data() + *row * state.at(name).spec.count();
  };
  return {setup.square_shape(), data("tensors"), data("weights"),
          reinterpret_cast<tebd::Loss*>(data("losses"))};
}

Arrays make_inputs(const Setup& setup) {
  Arrays inputs = allocate(input_specs(setup));
  for (const auto& [name, array] : inputs) std::memset(array.data(), 0, array.bytes().size());
  setup.with_scalar([&]<class T>(T) {
    write_terms_and_gates<T>(setup, inputs);
    write_product_state<T>(setup, inputs);
    if (setup.head_start > 0) make_head_start<T>(setup, views_of(inputs));
  });
  return inputs;
}

}  // namespace reprise::harness::tebd_adapter
