#include <fftw3.h>

#include <cmath>

#include "harness/workloads/gpe/evolver.hpp"
#include "reference/gpe/serial.hpp"
#include "reference/support/scalar.hpp"

namespace reprise::harness::gpe_adapter {
namespace {

template <class T>
class SerialEngine : public Engine {
 public:
  SerialEngine(const Setup& setup, const Bindings& bindings)
      : setup_(setup), psi_(data_of<T>(bindings.outputs, "psi")), condensate_(setup.model) {}

  void advance(std::int64_t done, std::int64_t count) override {
    for (std::int64_t step = done + 1; step <= done + count; ++step) {
      if (!is_complex_v<T> && !std::isfinite(condensate_.normalise(psi_))) return;
      condensate_.step(psi_, setup_.schedule.at(step));
    }
  }

  void normalise(double* norm) override { *norm = condensate_.normalise(psi_); }

  void write_squares(gpe::Squares* squares) override {
    *squares = gpe::squares_of(setup_.model, psi_);
  }

  void write_integrals(gpe::Integrals* integrals) override {
    *integrals = condensate_.integrals(psi_);
  }

  void write_density(double* density) override {
    std::transform(psi_, psi_ + setup_.model.points(), density,
                   [](T value) { return std::norm(value); });
  }

 private:
  const Setup& setup_;
  T* psi_;
  reference::Condensate<T> condensate_;
};

}  // namespace

std::unique_ptr<Engine> serial_engine(const Setup& setup, const Bindings& bindings) {
  if (setup.is_real_time)
    return std::make_unique<SerialEngine<std::complex<double>>>(setup, bindings);
  return std::make_unique<SerialEngine<double>>(setup, bindings);
}

}  // namespace reprise::harness::gpe_adapter
