#include "reference/jit/evaluator.hpp"

#include <algorithm>
#include <numeric>

#include "reference/jit/arithmetic.hpp"

namespace reprise::jit {

using std::int64_t;

template <class Real>
Evaluator<Real>::Evaluator(const Program& program, int varying, Maths maths)
    : program_(program), varying_(varying), maths_(maths), values_(program.code.size()) {
  uniform_steps_.reserve(values_.size());
  varying_steps_.reserve(values_.size());
  places_.reserve(values_.size());
  std::vector<bool> varies;
  std::array<std::size_t, 2> used{};
  for (const Instruction& step : program.code) {
    const auto id = static_cast<Id>(varies.size());
    varies.push_back(
        step.op == Op::load || step.op == Op::coordinate ||
        (step.op == Op::scalar && step.source < varying) ||
        std::ranges::any_of(step.operands, [&](Id operand) { return varies[operand]; }));
    (varies.back() ? varying_steps_ : uniform_steps_).push_back(id);
    places_.push_back(used[step.type == Type::integer ? 1 : 0]++);
  }
  reals_.resize(used[0]);
  integers_.resize(used[1]);
}

template <class Real>
template <class T>
T* Evaluator<Real>::own(Id id) {
  T* place = nullptr;
  if constexpr (std::is_integral_v<T>) {
    place = integers_[places_[id]].values;
  } else {
    place = reals_[places_[id]].values;
  }
  values_[id] = place;
  return place;
}

template <class Real>
template <class Out, class In>
void Evaluator<Real>::compute_as(Id id, int count) {
  const Instruction& step = program_.code[id];
  Out* out = own<Out>(id);
  const In* a = value<In>(step.operands[step.op == Op::select ? 1 : 0]);
  const In* b = value<In>(step.operands.back());
  const auto each = [=](auto function) {
    for (int i = 0; i < count; ++i) out[i] = static_cast<Out>(function(a[i], b[i]));
  };
  if (step.op == Op::select) {
    const Real* condition = value<Real>(step.operands[0]);
    for (int i = 0; i < count; ++i) {
      const In chosen = a[i];
      const In other = b[i];
      out[i] = static_cast<Out>(condition[i] != 0 ? chosen : other);
    }
  } else if (step.op == Op::convert) {
    each([](In number, In) { return number; });
  } else {
    if constexpr (std::is_same_v<Out, Real> && std::is_same_v<In, Real>) {
      if (maths_ == Maths::packed && apply_to_packs(step.op, a, out, count)) return;
    }
    with_operation<In>(step.op, each);
  }
}

template <class Real>
void Evaluator<Real>::compute(Id id, int count) {
  const Instruction& step = program_.code[id];
  const bool takes_integers = program_.code[step.operands.back()].type == Type::integer;
  if (step.type == Type::integer)
    return takes_integers ? compute_as<int64_t, int64_t>(id, count)
                          : compute_as<int64_t, Real>(id, count);
  takes_integers ? compute_as<Real, int64_t>(id, count) : compute_as<Real, Real>(id, count);
}

template <class Real>
template <class Out, class Stored>
void Evaluator<Real>::load(Id id, const Data& data, const Sides& first, int count) {
  const Instruction& step = program_.code[id];
  const auto along = [&](int axis, int64_t shift) {
    return within(first[axis] + step.offset[axis] + shift, data.sides[axis], program_.boundary);
  };
  Out* out = own<Out>(id);
  if (along(0, 0) < 0 || along(1, 0) < 0) return std::fill(out, out + count, 0);

  const int parts = program_.arrays[step.source].parts;
  const Stored* row = static_cast<const Stored*>(data.arrays[step.source]) + step.part +
                      (along(0, 0) * data.sides[1] + along(1, 0)) * data.sides[2] * parts;
  const int64_t start = first[2] + step.offset[2];
  // The elements from `inside` up to `past` lie within the row.
  const int64_t inside = std::clamp<int64_t>(-start, 0, count);
  const int64_t past = std::clamp<int64_t>(data.sides[2] - start, inside, count);
  if (std::is_same_v<Out, Stored> && parts == 1 && past - inside == count) {
    values_[id] = row + start;
    return;
  }
  for (int64_t i = inside; i < past; ++i) out[i] = static_cast<Out>(row[(start + i) * parts]);
  for (const auto& [from, to] : {std::pair<int64_t, int64_t>(0, inside), {past, count}}) {
    for (int64_t i = from; i < to; ++i)
      out[i] = along(2, i) < 0 ? 0 : static_cast<Out>(row[along(2, i) * parts]);
  }
}

template <class Real>
void Evaluator<Real>::bind(std::span<const double> uniform) {
  for (const Id id : uniform_steps_) {
    const Instruction& step = program_.code[id];
    if (!step.operands.empty()) {
      compute(id, block_size);
      continue;
    }
    const double number = step.op == Op::scalar ? uniform[step.source - varying_] : step.number;
    if (step.type == Type::integer) {
      std::fill_n(own<int64_t>(id), block_size, static_cast<int64_t>(number));
    } else {
      std::fill_n(own<Real>(id), block_size, static_cast<Real>(number));
    }
  }
}

template <class Real>
void Evaluator<Real>::run(std::span<const Real* const> columns, int count) {
  for (const Id id : varying_steps_) {
    const Instruction& step = program_.code[id];
    if (step.op == Op::scalar) {
      values_[id] = columns[step.source];
    } else {
      compute(id, count);
    }
  }
}

template <class Real>
void Evaluator<Real>::run(const Data& data, const Sides& first, int count) {
  for (const Id id : varying_steps_) {
    const Instruction& step = program_.code[id];
    if (step.op == Op::load) {
      with_element<Real>(program_.arrays[step.source].element, [&]<class Stored>(Stored*) {
        constexpr bool is_integer = std::is_integral_v<Stored> && sizeof(Stored) > 1;
        load<std::conditional_t<is_integer, int64_t, Real>, Stored>(id, data, first, count);
      });
    } else if (step.op == Op::coordinate) {
      auto* out = own<int64_t>(id);
      for (int i = 0; i < count; ++i) out[i] = first[step.source] + (step.source == 2 ? i : 0);
    } else {
      compute(id, count);
    }
  }
}

template class Evaluator<float>;
template class Evaluator<double>;

}  // namespace reprise::jit
