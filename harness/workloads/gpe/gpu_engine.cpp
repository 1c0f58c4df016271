#include "gpu/gpe/condensate.hpp"
#include "harness/workloads/gpe/evolver.hpp"

namespace reprise::harness::gpe_adapter {
namespace {

template <class T>
class GpuEngine : public Engine {
 public:
  GpuEngine(const Setup& setup, gpu::CondensateKernel kernel, const Bindings& bindings)
      : condensate_(setup.model, setup.schedule, kernel, data_of<T>(bindings.outputs, "psi"),
                    bindings.stream) {}

  void advance(std::int64_t done, std::int64_t count) override { condensate_.advance(done, count); }
  void normalise(double* norm) override { condensate_.normalise(norm); }
  void write_squares(gpe::Squares* squares) override { condensate_.write_squares(squares); }
  void write_integrals(gpe::Integrals* row) override { condensate_.write_integrals(row); }
  void write_density(double* density) override { condensate_.write_density(density); }

 private:
  gpu::Condensate<T> condensate_;
};

}  // namespace

void plan_for_gpu(const Setup& setup, const Implementation& implementation, Plan& plan) {
  const auto kernel =
      implementation.from_paper ? gpu::CondensateKernel::paper : gpu::CondensateKernel::tuned;
  plan.synchronises = true;
  plan.working_bytes =
      static_cast<double>(gpu::condensate_bytes(setup.model, setup.is_real_time, kernel));
  plan.set_up = [&setup, kernel](const Bindings& bindings) {
    if (setup.is_real_time) {
      return make_evolver(
          setup, bindings,
          std::make_unique<GpuEngine<std::complex<double>>>(setup, kernel, bindings));
    }
    return make_evolver(setup, bindings,
                        std::make_unique<GpuEngine<double>>(setup, kernel, bindings));
  };
}

}  // namespace reprise::harness::gpe_adapter
