// One case of the workload, as its parameters describe it.
#pragma once

#include <optional>
#include <vector>

#include "harness/core/arrays/array_file.hpp"
#include "harness/core/workload/workload.hpp"
#include "reference/trg/models.hpp"
#include "reference/trg/network.hpp"

namespace reprise::harness::trg_adapter {

// The runs on either side of a point, for a derivative there.
struct Neighbours {
  std::int64_t below = 0;
  std::int64_t above = 0;
  double step = 0;
};

struct Point {
  std::optional<Neighbours> in_temperature;
  std::optional<Neighbours> in_field;
};

struct Setup {
  // Throws InputError.
  Setup(Parameters& parameters, std::uint64_t seed);

  // Calls action(T{}) with the type of the tensors.
  template <class Action>
  decltype(auto) with_scalar(const Action& action) const {
    return with_type<float, double>(dtype, action);
  }

  bool custom() const { return !files.empty(); }
  std::int64_t run_count() const { return std::ssize(runs); }
  int tensors() const { return 1 + impurities; }
  // What the last move starts from. There must be one.
  trg::Shape last_move() const { return schedule.after(schedule.moves() - 1); }
  // The mean of an order parameter, if symmetry fixes it.
  std::optional<double> order_by_symmetry(std::int64_t run, int order) const;

  // The same points with another bond dimension, or with differences over twice the step.
  Setup with_bond(std::int64_t bond) const;
  Setup with_double_steps() const;

  Specs input_specs() const;
  Specs output_specs() const;
  Arrays make_inputs() const;

  template <class T>
  trg::Network<T> network(const Views& inputs, std::int64_t run) const {
    if (custom()) return {impurities, inputs.at("tensors").values<T>().data()};
    const auto row = [&](const char* name) {
      const std::span<double> all = inputs.at(name).values<double>();
      return all.data() + run * (std::ssize(all) / run_count());
    };
    return {impurities, nullptr, row("bond_weights"), row("site_weights")};
  }

  std::uint64_t seed;
  DType dtype;
  trg::Schedule schedule;
  int impurities = 0;
  std::vector<Point> points;
  // One for each point, followed by their neighbours. They are made from the last to the first.
  std::vector<trg::Model> runs;
  bool is_bond_given = false;
  bool scans_field = false;
  bool log_spacing = false;
  std::vector<ArrayFile> files;  // The user's tensor, and then any impurity.
};

std::vector<Parameter> parameters();

}  // namespace reprise::harness::trg_adapter
