// Lets JAX launch the kernel of scale.cu, on its own stream.
#include <xla/ffi/api/ffi.h>

namespace ffi = xla::ffi;
using Floats = ffi::Buffer<ffi::F32>;

extern "C" int launch_scale(const void* x, void* y, int64_t n, void* stream);

static ffi::Error launch(void* stream, Floats x, ffi::Result<Floats> y) {
  if (launch_scale(x.typed_data(), y->typed_data(), x.element_count(), stream) == 0) return {};
  return ffi::Error::Internal("the launch failed");
}

XLA_FFI_DEFINE_HANDLER_SYMBOL(
    scale_for_jax, launch,
    ffi::Ffi::Bind().Ctx<ffi::PlatformStream<void*>>().Arg<Floats>().Ret<Floats>());
