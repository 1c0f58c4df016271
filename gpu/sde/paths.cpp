#include "gpu/sde/paths.hpp"

#include <fmt/format.h>

#include "gpu/jit/device_texts.hpp"
#include "gpu/jit/source.hpp"
#include "gpu/sde/moments.hpp"
#include "gpu/support/launch.hpp"

namespace reprise::gpu {
namespace {

#include "gpu/sde/sde_arguments.cuh"

using std::int64_t;

constexpr int64_t paper_launch_steps = 100;
// About a tenth of a second's work for an H100, whether the paths fill it or not.
constexpr int64_t launch_path_steps = int64_t{1} << 36;
constexpr int64_t filling_paths = 1 << 16;

int threads_of(PathDesign design) {
  return design == PathDesign::paper ? 64 : 128;
}

// From the last row up, as each needs those before it unmixed.
std::string correlate_source(const sde::System& system) {
  if (system.correlated.empty()) return "";
  std::string text =
      "#define CORRELATED\n"
      "__device__ __forceinline__ void correlate(const Real* values, Real (*z)[4], int i) {\n";
  for (int row = static_cast<int>(system.correlated.size()) - 1; row > 0; --row) {
    text += fmt::format("  z[{}][i] =", system.correlated[row]);
    for (int column = 0; column <= row; ++column) {
      text += fmt::format(" values[{}] * z[{}][i]{}", system.factor_constant(row, column),
                          system.correlated[column], column < row ? " +" : ";\n");
    }
  }
  return text + "}\n";
}

}  // namespace

std::string path_source(const sde::System& system, PathDesign design) {
  unsigned noisy = 0;
  for (int k = 0; k < system.variables; ++k) noisy |= system.is_noisy(k) ? 1U << k : 0;
  unsigned compensated = 0;
  for (int k = 0; k < system.variables; ++k) compensated |= system.is_compensated(k) ? 1U << k : 0;
  bool is_steady = true;
  for (int k = 0; k <= system.drive_scalar(); ++k) is_steady &= !system.noise.uses_scalar(k);
  // Fast sines are right only near 0, where a period keeps the variable.
  const Math math = system.period > 0 ? Math::fast : Math::usual;
  return fmt::format(
      "{}enum class Method {{ srk2, euler, milstein }};\n"
      "constexpr auto method = Method({});\n"
      "constexpr int threads = {}, variables = {}, constants = {};\n"
      "constexpr bool is_paper = {}, is_driven = {}, is_periodic = {}, uses_xorshift = {};\n"
      "constexpr bool is_steady = {};  // The noise depends on constants alone.\n"
      "constexpr bool may_be_dithered = {};\n"
      "__device__ constexpr bool is_compensated(int variable) {{ return {} >> variable & 1; }}\n"
      "__device__ constexpr bool is_noisy(int variable) {{ return {} >> variable & 1; "
      "}}\n\n{}{}{}{}{}",
      preamble(system.drift.precision), static_cast<int>(system.method), threads_of(design),
      system.variables, system.constants(), design == PathDesign::paper, system.is_driven(),
      system.period > 0, system.generator == sde::Generator::xorshift, is_steady,
      (compensated & noisy) != 0, compensated, noisy, function_source("drift", system.drift, math),
      function_source("noise", system.noise, math), device_texts().at("sde_arguments.cuh"),
      device_texts().at("sde_normals.cuh"),
      correlate_source(system) + std::string(device_texts().at("sde_paths.cuh")));
}

PathSolver::PathSolver(KernelCache& cache, sde::System system, sde::Ensemble ensemble,
                       PathDesign design)
    : system_(std::move(system)),
      ensemble_(ensemble),
      design_(design),
      module_(cache.module(path_source(system_, design))),
      advance_(module_->kernel("advance")) {}

int64_t PathSolver::scratch_bytes(const sde::System& system, const sde::Ensemble& ensemble) {
  return moments_scratch_bytes(ensemble, system.variables) +
         (system.generator == sde::Generator::xorshift
              ? ensemble.count() * int64_t{sizeof(unsigned)}
              : 0);
}

void PathSolver::operator()(const sde::Inputs& inputs, const sde::Outputs& outputs, void* scratch,
                            cudaStream_t stream,
                            const std::function<void(double)>& progress) const {
  const int variables = system_.variables;
  const int64_t count = ensemble_.count();
  const auto copy = [&](double* to, const double* from, int rows) {
    check(
        cudaMemcpyAsync(to, from, rows * count * sizeof(double), cudaMemcpyDeviceToDevice, stream));
  };
  PathArguments in{.count = count,
                   .paths = ensemble_.paths,
                   .dt = system_.dt,
                   .period = system_.period,
                   .constants = inputs.constants,
                   .phases = inputs.start + variables * count,
                   .state = outputs.last,
                   .generators = static_cast<unsigned*>(scratch) +
                                 moments_scratch_bytes(ensemble_, variables) / sizeof(unsigned)};
  for (unsigned round = 0; auto& keys : in.keys) {
    keys[0] = static_cast<unsigned>(system_.seed) + round * 0x9E3779B9;
    keys[1] = static_cast<unsigned>(system_.seed >> 32) + round++ * 0xBB67AE85;
  }

  const int threads = threads_of(design_);
  const int64_t report_steps = launch_path_steps / std::max(count, filling_paths);
  const int64_t launch_steps = design_ == PathDesign::paper ? paper_launch_steps : report_steps;
  copy(outputs.last, inputs.start, variables);
  for (int64_t frame = 0, reported = 0; const int64_t stop : ensemble_.stops()) {
    while (in.last_step < stop) {
      in.first_step = in.last_step;
      in.last_step = std::min<int64_t>(stop, in.first_step + launch_steps);
      advance_(grid_of(ceil_div(count, threads)), threads, &in, stream);
      if (!progress || in.last_step - reported < report_steps) continue;
      check(cudaStreamSynchronize(stream));
      reported = in.last_step;
      progress(static_cast<double>(reported) / static_cast<double>(ensemble_.steps));
    }
    if (stop == ensemble_.early_steps()) copy(outputs.early, outputs.last, variables);
    if (stop == ensemble_.warmup) copy(outputs.settled, outputs.last, 1);
    if (stop == ensemble_.probe && outputs.probed != nullptr) copy(outputs.probed, outputs.last, 1);
    if (stop == ensemble_.step_of(frame))
      take_moments(ensemble_, variables, frame++, outputs.last, outputs.moments, scratch, stream);
  }
}

}  // namespace reprise::gpu
