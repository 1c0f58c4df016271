#pragma once

#include "harness/core/workload/workload.hpp"
#include "harness/workloads/geodesic/setup.hpp"

namespace reprise::harness::geodesic_adapter {

// One for each mode. They resolve in the request's options what they work out.
std::unique_ptr<Problem> prepare_image(Request& request, std::uint64_t seed);
std::unique_ptr<Problem> prepare_deflection(Request& request);

// Why an implementation cannot trace in this metric, if it cannot.
std::optional<Plan> refusal(const Implementation& implementation, const geodesic::Metric& metric);

// Defined only in a build with CUDA.
void deflect_on_gpu(const geodesic::Metric& metric, const geodesic::Integrator& integrator,
                    double capture_radius, const Bindings& bindings);

// `limit` is the error allowed, which for a port depends on its precision.
Verdict judge_image(const Setup& setup, const Accuracy& accuracy, double limit,
                    const Evidence& evidence);

// A port in FP32 is allowed 2^13 of its roundoffs.
inline double limit_for_port(const Accuracy& accuracy, std::optional<DType> precision) {
  return std::max(accuracy.limit, precision.value_or(DType::f64) == DType::f64 ? 0 : 0x1p-11);
}

}  // namespace reprise::harness::geodesic_adapter
