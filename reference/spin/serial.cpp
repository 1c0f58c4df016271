#include "reference/spin/serial.hpp"

#include "reference/spin/exponentials.hpp"

namespace reprise::reference {
namespace {

using namespace spin;
using std::int64_t;

constexpr int64_t steps_between_reports = 1 << 20;

// The field as a frame sees it, that has turned about z at `rate` for `time`.
Field in_frame(Field field, double rate, double time) {
  if (rate == 0) return field;
  const Complex turn = std::polar(1.0, -rate * time);
  for (const auto& [first, by] :
       {std::pair(0, turn), std::pair(4, turn * turn), std::pair(6, turn)}) {
    const Complex turned = Complex(field[first], field[first + 1]) * by;
    field[first] = turned.real();
    field[first + 1] = turned.imag();
  }
  field[2] -= rate;
  return field;
}

Field blend(double first_share, const Field& first, double second_share, const Field& second) {
  Field sum{};
  for (int i = 0; i < coefficients; ++i) sum[i] = first_share * first[i] + second_share * second[i];
  return sum;
}

// `exponential` gives a quaternion or a matrix.
template <int Levels, class Exponential>
Matrix<Levels> next_propagator(const Model& model, const std::vector<double>& nodes,
                               FieldStream& stream, const Exponential& exponential) {
  using Group = decltype(exponential(Field{}));
  const double h = model.step;
  const double major = h * (model.method == Method::cf4 ? 0.25 + std::numbers::sqrt3 / 6 : 0.5);
  const double minor = h / 2 - major;
  const double middle = stream.next()[2];
  const double rate = model.is_rotating ? middle : 0;

  Group product = Group::Identity();
  do {
    const auto sample = [&](int node) {
      const Field field = stream.next();
      return in_frame(field, rate, stream.stride().at(nodes[node]) * h);
    };
    const Field early = sample(0);
    const double length = stream.stride().length;
    if (model.method == Method::euler) {
      product = exponential(blend(h * length, early, 0, early)) * product;
    } else {
      const Field late = sample(1);
      product = exponential(blend(major * length, early, minor * length, late)) * product;
      product = exponential(blend(minor * length, early, major * length, late)) * product;
    }
  } while (!stream.stride().ends_interval);

  const double angle = rate * (static_cast<double>(model.interval_steps) * h);
  if constexpr (std::is_same_v<Group, Matrix<Levels>>) {
    return matrix_of<Levels>(rotation({0, 0, angle})) * product;
  } else {
    return matrix_of<Levels>(rotation({0, 0, angle}) * product);
  }
}

template <int Levels>
void evolve(const Model& model, const Inputs& inputs, int64_t member, const Outputs& outputs,
            const std::function<void(double)>& progress) {
  using State = Eigen::Vector<Complex, Levels>;
  const std::vector<double> nodes = nodes_of(model.method);
  const int terms = model.terms();
  FieldStream stream(model, inputs, member);
  const auto propagator = [&]() -> Matrix<Levels> {
    const auto with = [&](const auto& exponential) {
      return next_propagator<Levels>(model, nodes, stream, exponential);
    };
    if (model.uses_lie_trotter)
      return with([&](const Field& a) { return lie_trotter<Levels>(a, terms); });
    if constexpr (Levels == 3) {
      if (terms > 3) return with([](const Field& a) { return series(a); });
    }
    return with([](const Field& a) { return rotation(a); });
  };

  State state(inputs.start);
  const auto keep = [&](int64_t k) {
    if (outputs.states != nullptr)
      State::Map(outputs.states + (member * (model.intervals + 1) + k) * Levels) = state;
  };
  keep(0);
  const int64_t reporting = std::max<int64_t>(1, steps_between_reports / model.interval_steps);
  for (int64_t k = 0; k < model.intervals; ++k) {
    const Matrix<Levels> step = propagator();
    if (outputs.propagators != nullptr) {
      Matrix<Levels>::Map(outputs.propagators + (member * model.intervals + k) * Levels * Levels) =
          step.transpose();
    }
    state = step * state;
    keep(k + 1);
    if ((k + 1) % reporting == 0)
      progress(static_cast<double>(k + 1) / static_cast<double>(model.intervals));
  }
  State::Map(outputs.final_state + member * Levels) = state;
}

}  // namespace

void evolve_spin(const Model& model, const Inputs& inputs, int64_t member, const Outputs& outputs,
                 const std::function<void(double)>& progress) {
  (model.levels == 2 ? evolve<2> : evolve<3>)(model, inputs, member, outputs, progress);
}

FieldSurvey survey_field(const Model& model, const Inputs& inputs, int64_t member) {
  const int64_t nodes = std::ssize(nodes_of(model.method));
  FieldStream stream(model, inputs, member);
  FieldSurvey survey;
  const auto next_size = [&] {
    double size = 0;
    for (int i = 0; const double coefficient : stream.next()) {
      if (!std::isfinite(coefficient * coefficient) && !survey.fault)
        survey.fault = {i, stream.time()};
      size += std::abs(coefficient);
      ++i;
    }
    return size;
  };
  for (int64_t interval = 0; interval < model.intervals && !survey.fault; ++interval) {
    next_size();
    do {
      for (int64_t node = 0; node < nodes; ++node) {
        const double size = next_size();
        const double angle = size * model.step * stream.stride().length;
        survey.action += angle / static_cast<double>(nodes);
        survey.cubes += angle * angle * angle / static_cast<double>(nodes);
      }
      ++survey.strides;
    } while (!stream.stride().ends_interval);
  }
  return survey;
}

}  // namespace reprise::reference
