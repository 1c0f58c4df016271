adapter_sources += files('input.cpp', 'limits.cpp', 'workload.cpp')
if have_cuda
  adapter_sources += files('cub_peer.cu', 'gpu_runners.cpp')
endif
