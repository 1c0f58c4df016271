// Whole evolutions by TEBD and the PEPS simple update. T is double or std::complex<double>.
#pragma once

#include "gpu/tebd/tebd.hpp"
#include "reference/tebd/history.hpp"

namespace reprise::gpu {

// The whole evolution, with its observables. It allocates its own memory and waits for the stream.
// The start is made on the host, and a square is contracted there unless it has contracts_in_run.
// Throws std::invalid_argument.
tebd::History evolve_tebd(const tebd::Evolution& evolution, SvdChoice choice = {},
                          cudaStream_t stream = nullptr);

std::int64_t tebd_scratch_bytes(const tebd::Evolution& evolution, SvdChoice choice);

// Queues some of its steps, on device copies of arrays that tebd::prepare has started. `scratch` is
// 256-byte aligned. tebd.hpp says when it allocates or synchronises.
template <class T>
void evolve_tebd(const tebd::Run<T>& run, const tebd::Evolution& evolution, tebd::Steps steps,
                 SvdChoice choice, void* scratch, cudaStream_t stream);

}  // namespace reprise::gpu
