#include "reference/spin/serial.hpp"

#include "reference/spin/batches.hpp"
#include "reference/spin/exponentials.hpp"
#include "reference/spin/members.hpp"
#include "reference/support/threads.hpp"

namespace reprise::reference {
namespace {

using namespace spin;
using std::int64_t;

constexpr int64_t part_steps = 1 << 12;   // A thread takes about so many at a time.
constexpr int64_t parts_per_thread = 16;  // Of those whose propagators are kept at once.

int64_t part_intervals(const Model& model) {
  return 1 + part_steps / model.interval_steps;
}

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
  const double major = h * major_weight(model.method);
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
Matrix<Levels> next_propagator(const Model& model, const std::vector<double>& nodes, int terms,
                               FieldStream& stream) {
  const auto with = [&](const auto& exponential) {
    return next_propagator<Levels>(model, nodes, stream, exponential);
  };
  if (model.uses_lie_trotter)
    return with([&](const Field& a) { return lie_trotter<Levels>(a, terms); });
  if constexpr (Levels == 3) {
    if (terms > 3) return with([](const Field& a) { return series(a); });
  }
  return with([](const Field& a) { return rotation(a); });
}

// Threads share a batch of intervals, whose propagators are then applied in turn.
template <int Levels>
void evolve(const Model& model, const Inputs& inputs, int64_t member, const Outputs& outputs,
            const std::function<void(double)>& progress) {
  using State = Eigen::Vector<Complex, Levels>;
  const std::vector<double> nodes = nodes_of(model.method);
  const int terms = model.terms();
  // A thread's stream goes on, if its next part follows its last.
  struct alignas(64) Reader {
    std::optional<FieldStream> stream;
    int64_t interval = -1;
  };
  std::vector<Reader> readers(thread_count());
  std::vector<Matrix<Levels>> batch(
      std::min(model.intervals, part_intervals(model) * parts_per_thread * thread_count()));

  State state(inputs.start);
  const auto keep = [&](int64_t k) {
    if (outputs.states != nullptr)
      State::Map(outputs.states + (member * (model.intervals + 1) + k) * Levels) = state;
  };
  keep(0);
  for (int64_t done = 0; done < model.intervals;) {
    const int64_t count = std::min(std::ssize(batch), model.intervals - done);
    const auto propagate = [&](int64_t first, int64_t end) {
      Reader& reader = readers[thread_index()];
      if (std::exchange(reader.interval, done + end) != done + first)
        reader.stream.emplace(model, inputs, member, done + first);
      for (int64_t i = first; i < end; ++i) {
        batch[i] = next_propagator<Levels>(model, nodes, terms, *reader.stream);
        if (outputs.propagators == nullptr) continue;
        Matrix<Levels>::Map(outputs.propagators + (member * model.intervals + done + i) * Levels *
                                                      Levels) = batch[i].transpose();
      }
    };
    parallel_ranges(count, part_intervals(model), propagate);
    for (int64_t i = 0; i < count; ++i) {
      state = batch[i] * state;
      keep(++done);
    }
    progress(static_cast<double>(done) / static_cast<double>(model.intervals));
  }
  State::Map(outputs.final_state + member * Levels) = state;
}

template <int Levels>
void evolve_batches(const Model& model, const Inputs& inputs, std::span<const int64_t> batches,
                    const Outputs& outputs, const std::function<void(double)>& progress) {
  const std::vector<double> nodes = nodes_of(model.method);
  const int terms = model.terms();
  share_batches(model, batches, progress, [&](int64_t number, const auto& count_steps) {
    const Batch batch = model.ensemble.batch(number);
    for (int i = 0; i < batch.count; ++i) {
      FieldStream stream(model, inputs, batch.member, 0, batch.first + i);
      Eigen::Vector<Complex, Levels> state(inputs.start);
      for (int64_t time = 0; time <= model.intervals; ++time) {
        if (time > 0) {
          state = next_propagator<Levels>(model, nodes, terms, stream) * state;
          count_steps(model.interval_steps);
        }
        if (is_recorded(model, outputs, time))
          record(model, outputs, number, i, time, {state.data(), Levels});
      }
    }
  });
}

}  // namespace

void evolve_spin(const Model& model, const Inputs& inputs, int64_t member, const Outputs& outputs,
                 const std::function<void(double)>& progress) {
  require_no_noise(model);
  (model.levels == 2 ? evolve<2> : evolve<3>)(model, inputs, member, outputs, progress);
}

void evolve_spins(const Model& model, const Inputs& inputs, std::span<const int64_t> members,
                  const Outputs& outputs, const std::function<void(double)>& progress) {
  share_members(model, members, part_steps, progress, [&](auto own, const auto& report) {
    for (int64_t i = 0; i < std::ssize(own); ++i)
      evolve_spin(model, inputs, own[i], outputs, std::bind_front(report, i));
  });
}

void evolve_ensembles(const Model& model, const Inputs& inputs, std::span<const int64_t> batches,
                      const Outputs& outputs, const std::function<void(double)>& progress) {
  (model.levels == 2 ? evolve_batches<2> : evolve_batches<3>)(model, inputs, batches, outputs,
                                                              progress);
}

}  // namespace reprise::reference
