// Error checks and owners for cuBLAS and cuSOLVER.
#pragma once

#include <cublas_v2.h>
#include <cusolverDn.h>

#include <memory>
#include <stdexcept>
#include <string>

#include "gpu/support/error.hpp"

namespace reprise::gpu {

inline void check(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw std::runtime_error(std::string("cuBLAS: ") + cublasGetStatusString(status));
}

inline void check(cusolverStatus_t status) {
  if (status == CUSOLVER_STATUS_SUCCESS) return;
  throw std::runtime_error("cuSOLVER returned status " + std::to_string(status));
}

template <class Handle, class Status>
std::shared_ptr<Handle> make_handle(Status (*create)(Handle**), Status (*destroy)(Handle*)) {
  Handle* handle = nullptr;
  check(create(&handle));
  return {handle, destroy};
}

}  // namespace reprise::gpu
