#include "gpu/reduce/paper.hpp"
#include "gpu/reduce/sum.hpp"
#include "harness/workloads/reduce/setup.hpp"

namespace reprise::harness::reduce_adapter {
namespace {

std::unique_ptr<Runner> set_up_tuned(const Setup& setup, const Bindings& bindings) {
  double* result = total.as<double>(bindings).data();
  void* scratch = bindings.scratch(gpu::sum_scratch_bytes);
  gpu::prepare_sum_scratch(scratch, bindings.stream);
  return with_value_type(setup.dtype, [&]<class T>(T) {
    return make_runner([=, all = values.as<const T>(bindings), stream = bindings.stream] {
      gpu::sum(all.data(), std::ssize(all), result, scratch, stream);
    });
  });
}

auto in_one_launch(Variant variant, decltype(&gpu::split_sum) sum) {
  return [=](const Setup& setup, const Bindings& bindings) {
    return [sum, all = values.as<const Float16>(bindings), design = setup.design(variant),
            result = total.as<float>(bindings).data(),
            stream = bindings.stream] { sum(all, result, design, stream); };
  };
}

auto by_recurrence(gpu::Partials partials) {
  return [=](const Setup& setup, const Bindings& bindings) {
    const reduce::Design design = setup.design(Variant::recurrence);
    void* scratch = bindings.scratch(gpu::recurrence_scratch_bytes(setup.n, design));
    return [=, all = values.as<const Float16>(bindings), result = total.as<float>(bindings).data(),
            stream = bindings.stream] {
      gpu::recurrence_sum(all, result, design, partials, scratch, stream);
    };
  };
}

}  // namespace

extern "C" void reprise_define_gpu(Workload& workload) {
  workload.bind("tuned", set_up_tuned);
  workload.bind("warp-shuffle", in_one_launch(Variant::warp_shuffle, gpu::warp_shuffle_sum));
  workload.bind("recurrence", by_recurrence(gpu::Partials::fp16));
  workload.bind("recurrence-fp32", by_recurrence(gpu::Partials::fp32));
  workload.bind("single-pass", in_one_launch(Variant::single_pass, gpu::single_pass_sum));
  workload.bind("split", in_one_launch(Variant::split, gpu::split_sum));
  workload.bind("cub", set_up_cub);
  workload.bind("cub-fp32", [](const Setup& setup, Plan& plan) {
    plan.convert_inputs = [](const Arrays& inputs) -> Arrays {
      return {{values.name, values.in(inputs).converted(DType::f32)}};
    };
    plan.set_up = std::bind_front(set_up_cub, std::cref(setup));
  });
}

}  // namespace reprise::harness::reduce_adapter
