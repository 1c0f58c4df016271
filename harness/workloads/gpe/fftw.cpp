#include "harness/workloads/gpe/fftw.hpp"

#include <fftw3.h>

#include <mutex>

namespace reprise::gpe {
namespace {

std::mutex planner_mutex;  // FFTW's planner serves one thread at a time.

struct DestroyPlan {
  void operator()(fftw_plan plan) const {
    const std::scoped_lock lock(planner_mutex);
    fftw_destroy_plan(plan);
  }
};
using Plan = std::unique_ptr<fftw_plan_s, DestroyPlan>;

fftw_complex* for_fftw(Fourier::Complex* values) {
  return reinterpret_cast<fftw_complex*>(values);
}

class Fftw : public Fourier {
 public:
  // FFTW remembers its choices, so each thread gets the first one's plans.
  Fftw(const Slabs& slabs, unsigned effort) : slabs_(slabs) {
    // Sides are even, so every slab is aligned as these are, and may use their plan.
    const auto values = allocate_aligned<double>(slabs.points());
    const auto memory = allocate_aligned<Complex>(std::max(slabs.waves(), slabs.bundle_size()));
    fftw_complex* waves = for_fftw(memory.get());
    const std::array sides{slabs.rows, slabs.row_points};
    const int rank = slabs.rows == 1 ? 1 : 2;
    const auto across_slabs = [&](int sign) {
      constexpr int lines = Slabs::bundle_width;
      return fftw_plan_many_dft(1, &slabs.count, lines, waves, nullptr, lines, 1, waves, nullptr,
                                lines, 1, sign, effort);
    };
    const std::scoped_lock lock(planner_mutex);
    slab_forward_.reset(fftw_plan_dft_r2c(rank, &sides[2 - rank], values.get(), waves, effort));
    slab_backward_.reset(fftw_plan_dft_c2r(rank, &sides[2 - rank], waves, values.get(), effort));
    bundle_forward_.reset(across_slabs(FFTW_FORWARD));
    bundle_backward_.reset(across_slabs(FFTW_BACKWARD));
  }

  void forward_slabs(double* values, Complex* waves, int count) override {
    for (int slab = 0; slab < count; ++slab) {
      fftw_execute_dft_r2c(slab_forward_.get(), values + slab * slabs_.points(),
                           for_fftw(waves + slab * slabs_.waves()));
    }
  }
  void backward_slabs(Complex* waves, double* values, int count) override {
    for (int slab = 0; slab < count; ++slab) {
      fftw_execute_dft_c2r(slab_backward_.get(), for_fftw(waves + slab * slabs_.waves()),
                           values + slab * slabs_.points());
    }
  }
  void forward_bundle(Complex* lines) override {
    fftw_execute_dft(bundle_forward_.get(), for_fftw(lines), for_fftw(lines));
  }
  void backward_bundle(Complex* lines) override {
    fftw_execute_dft(bundle_backward_.get(), for_fftw(lines), for_fftw(lines));
  }

 private:
  Slabs slabs_;
  Plan slab_forward_;
  Plan slab_backward_;
  Plan bundle_forward_;
  Plan bundle_backward_;
};

}  // namespace

extern "C" void reprise_fftw(bool is_timed, FourierMaker& maker) {
  // A guessed plan is slower, which would flatter the GPU.
  const unsigned effort = is_timed ? FFTW_MEASURE : FFTW_ESTIMATE;
  maker = [effort](const Slabs& slabs) { return std::make_unique<Fftw>(slabs, effort); };
}

}  // namespace reprise::gpe
