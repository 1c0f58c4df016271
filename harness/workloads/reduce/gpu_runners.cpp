#include "gpu/reduce/paper.hpp"
#include "gpu/reduce/sum.hpp"
#include "harness/workloads/reduce/variant.hpp"

namespace reprise::harness::reduce_adapter {
namespace {

std::unique_ptr<Runner> set_up_tuned(const Bindings& bindings) {
  const ArrayView& input = bindings.inputs.at("values");
  double* result = bindings.outputs.at("sum").values<double>().data();
  void* scratch = bindings.scratch(gpu::sum_scratch_bytes);
  gpu::prepare_sum_scratch(scratch, bindings.stream);
  return with_value_type(input.spec.dtype, [&]<class T>(T) {
    return make_runner([=, values = input.values<const T>(), stream = bindings.stream] {
      gpu::sum(values.data(), std::ssize(values), result, scratch, stream);
    });
  });
}

std::unique_ptr<Runner> set_up_paper(Variant variant, const reduce::Design& design,
                                     const Bindings& bindings) {
  const Float16* values = bindings.inputs.at("values").values<const Float16>().data();
  const std::int64_t count = bindings.inputs.at("values").spec.count();
  float* result = bindings.outputs.at("sum").values<float>().data();
  cudaStream_t stream = bindings.stream;

  if (variant == Variant::recurrence || variant == Variant::recurrence_fp32) {
    const auto partials =
        variant == Variant::recurrence ? gpu::Partials::fp16 : gpu::Partials::fp32;
    void* scratch = bindings.scratch(gpu::recurrence_scratch_bytes(count, design));
    return make_runner(
        [=] { gpu::recurrence_sum(values, count, design, partials, result, scratch, stream); });
  }
  const auto sum = variant == Variant::warp_shuffle  ? gpu::warp_shuffle_sum
                   : variant == Variant::single_pass ? gpu::single_pass_sum
                                                     : gpu::split_sum;
  return make_runner([=] { sum(values, count, design, result, stream); });
}

}  // namespace

std::unique_ptr<Runner> set_up_on_gpu(Variant variant, const reduce::Design& design,
                                      const Bindings& bindings) {
  if (variant == Variant::tuned) return set_up_tuned(bindings);
  if (variant == Variant::cub || variant == Variant::cub_fp32) return set_up_cub(bindings);
  return set_up_paper(variant, design, bindings);
}

}  // namespace reprise::harness::reduce_adapter
