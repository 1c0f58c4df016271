adapter_sources += files('judge.cpp', 'outputs.cpp', 'sampler.cpp', 'workload.cpp')
if have_cuda
  adapter_sources += files('gpu_walkers.cpp')
endif
