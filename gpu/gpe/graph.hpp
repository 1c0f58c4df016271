// Launches that are recorded once, and then queued by one call.
#pragma once

#include "gpu/support/resources.hpp"

namespace reprise::gpu {

using Graph = std::unique_ptr<CUgraphExec_st, ReleaseWith<cudaGraphExecDestroy>>;

// Records what `queue` puts on the stream that it is given. None of it runs yet.
template <class Queue>
Graph capture(Queue queue) {
  const Stream stream = make_stream();
  check(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeThreadLocal));
  std::exception_ptr failure;
  try {
    queue(stream.get());
  } catch (...) {
    failure = std::current_exception();  // The capture must end first.
  }
  cudaGraph_t recorded = nullptr;
  const cudaError_t ending = cudaStreamEndCapture(stream.get(), &recorded);
  const std::unique_ptr<CUgraph_st, ReleaseWith<cudaGraphDestroy>> owner(recorded);
  if (failure) std::rethrow_exception(failure);
  check(ending);

  cudaGraphExec_t graph = nullptr;
  check(cudaGraphInstantiate(&graph, recorded));
  return Graph(graph);
}

}  // namespace reprise::gpu
