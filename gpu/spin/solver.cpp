#include "gpu/spin/solver.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gpu/jit/device_texts.hpp"
#include "gpu/jit/source.hpp"
#include "gpu/support/launch.hpp"

namespace reprise::gpu {
namespace {

#include "gpu/spin/spin_arguments.cuh"

using spin::Complex;
using spin::Model;
using std::int64_t;

static_assert(spin_threads == spin::Ensemble::batch_size);

constexpr int paper_threads = 64;
// With fewer, a large card is not filled, so an interval's steps are shared out.
constexpr int64_t wanted_threads = 1 << 16;
constexpr int64_t least_part_steps = 2;

int64_t matrix_bytes(const Model& model) {
  return model.levels * model.levels * int64_t{sizeof(Complex)};
}

int64_t group_bytes(const Model& model) {
  return model.terms() == 3 && !model.uses_lie_trotter ? 2 * sizeof(Complex) : matrix_bytes(model);
}

int64_t parts_of(const Model& model, int64_t members) {
  int64_t parts = 1;
  while (parts < 32 && 2 * parts * least_part_steps <= model.interval_steps &&
         (members * model.intervals * parts < wanted_threads ||
          model.intervals * parts < spin_threads))
    parts *= 2;
  return parts;
}

int64_t blocks_of(const Model& model, int64_t members) {
  return ceil_div(model.intervals * parts_of(model, members), spin_threads);
}

std::string kernels_source(const Model& model) {
  if (!model.has_noise()) return std::string(device_texts().at("spin_kernels.cuh"));
  return fmt::format("constexpr unsigned long long ou_noises = {}U, telegraph_noises = {}U;\n{}{}",
                     model.ensemble.noises_of(spin::NoiseKind::ou),
                     model.ensemble.noises_of(spin::NoiseKind::telegraph),
                     device_texts().at("spin_noise.cuh"), device_texts().at("spin_ensembles.cuh"));
}

}  // namespace

std::string spin_source(const Model& model, SpinDesign design) {
  if (model.has_noise() && design == SpinDesign::paper)
    throw std::invalid_argument("the paper's design has no noise");
  return fmt::format(
      "{}#define PAPER {:d}\n#define LIE_TROTTER {:d}\n"
      "enum class Method {{ cf4, euler, heun }};\n"
      "constexpr auto method = Method({});\n"
      "constexpr bool is_rotating = {}, has_edges = {};\n"
      "constexpr int levels = {}, terms = {}, waveforms = {}, noises = {}, constants = {};\n\n"
      "{}{}{}{}{}",
      preamble(jit::Precision::f64), design == SpinDesign::paper, model.uses_lie_trotter,
      static_cast<int>(model.method), model.is_rotating, !model.edges.places.empty(), model.levels,
      model.terms(), model.waveform_ends.size(), model.ensemble.noises.size(), model.constants(),
      function_source("field", model.field, Math::unfused), device_texts().at("spin_arguments.cuh"),
      device_texts().at("spin_groups.cuh"), device_texts().at("spin_steps.cuh"),
      kernels_source(model));
}

SpinSolver::SpinSolver(KernelCache& cache, Model model, int64_t members, SpinDesign design)
    : model_(std::move(model)),
      members_(members),
      design_(design),
      module_(cache.module(spin_source(model_, design))),
      kernels_{module_->kernel("propagate")} {
  if (model_.waveform_ends.size() > std::size(SpinArguments{}.waveform_ends))
    throw std::invalid_argument("too many waveforms");
  if (!model_.edges.places.empty()) {
    edges_ = DeviceBuffer<double>(model_.edges.places);
    edge_ends_ = DeviceBuffer<int64_t>(model_.edges.ends);
  }
  if (model_.has_noise()) return;
  if (design == SpinDesign::tuned) {
    kernels_.insert(kernels_.end(), {module_->kernel("link"), module_->kernel("spread")});
  } else {
    host_propagators_ = make_pinned<Complex>(model_.intervals * model_.levels * model_.levels);
    host_states_ = make_pinned<Complex>((model_.intervals + 1) * model_.levels);
  }
}

int64_t SpinSolver::scratch_bytes(const Model& model, int64_t members, SpinDesign design,
                                  bool keeps_states) {
  if (model.has_noise()) return 0;
  if (design == SpinDesign::paper) return members * model.intervals * matrix_bytes(model);
  return members * (blocks_of(model, members) + (keeps_states ? model.intervals : 0)) *
         group_bytes(model);
}

void SpinSolver::operator()(const spin::Inputs& inputs, const spin::Outputs& outputs, void* scratch,
                            cudaStream_t stream) {
  SpinArguments in{.members = members_,
                   .intervals = model_.intervals,
                   .interval_steps = model_.interval_steps,
                   .parts = 1,
                   .start_time = model_.start_time,
                   .step = model_.step,
                   .cuts = model_.edges.cuts,
                   .shares_edges = model_.edges.ends.size() == 1,
                   .edges = edges_.data(),
                   .edge_ends = reinterpret_cast<const long long*>(edge_ends_.data()),
                   .start = inputs.start,
                   .constants = inputs.constants,
                   .pieces = inputs.pieces,
                   .final_state = outputs.final_state,
                   .states = outputs.states,
                   .propagators = outputs.propagators,
                   .realisations = model_.ensemble.realisations,
                   .seed = model_.ensemble.seed,
                   .draw_steps = model_.ensemble.draw_steps,
                   .noises = inputs.noises,
                   .final_moments = outputs.final_moments,
                   .moments = outputs.moments};
  std::ranges::copy(model_.waveform_ends, in.waveform_ends);
  if (model_.has_noise()) {
    in.blocks = model_.ensemble.batches();
    const auto threads = static_cast<unsigned>(32 * ceil_div(model_.ensemble.batch(0).count, 32));
    return kernels_[0](grid_of(members_ * in.blocks), threads, &in, stream);
  }
  if (design_ == SpinDesign::paper) {
    if (in.propagators == nullptr) in.propagators = scratch;
    kernels_[0](grid_of(ceil_div(members_ * model_.intervals, paper_threads)), paper_threads, &in,
                stream);
    return chain_on_host(inputs, outputs, in.propagators, stream);
  }

  in.parts = parts_of(model_, members_);
  in.blocks = blocks_of(model_, members_);
  in.totals = scratch;
  in.prefixes = static_cast<char*>(scratch) + members_ * in.blocks * group_bytes(model_);
  kernels_[0](grid_of(members_ * in.blocks), spin_threads, &in, stream);
  kernels_[1](grid_of(members_), spin_threads, &in, stream);
  if (outputs.states == nullptr) return;
  kernels_[2](grid_of(ceil_div(members_ * (model_.intervals + 1), spin_threads)), spin_threads, &in,
              stream);
}

void SpinSolver::chain_on_host(const spin::Inputs& inputs, const spin::Outputs& outputs,
                               const void* propagators, cudaStream_t stream) {
  const auto copy = [&](Complex* to, const Complex* from, int64_t count) {
    check(cudaMemcpyAsync(to, from, count * sizeof(Complex), cudaMemcpyDefault, stream));
  };
  const int levels = model_.levels;
  const int64_t rows = model_.intervals * levels;
  Complex* states = host_states_.get();
  for (int64_t member = 0; member < members_; ++member) {
    copy(states, inputs.start, levels);
    copy(host_propagators_.get(), static_cast<const Complex*>(propagators) + member * rows * levels,
         rows * levels);
    check(cudaStreamSynchronize(stream));
    const Complex* element = host_propagators_.get();
    for (Complex* state = states; state < states + rows; state += levels) {
      for (int row = 0; row < levels; ++row) {
        Complex sum = 0;
        for (int k = 0; k < levels; ++k) sum += *element++ * state[k];
        state[levels + row] = sum;
      }
    }
    copy(outputs.final_state + member * levels, states + rows, levels);
    if (outputs.states != nullptr)
      copy(outputs.states + member * (rows + levels), states, rows + levels);
  }
}

}  // namespace reprise::gpu
