adapter_sources += files('judge.cpp', 'review.cpp', 'series.cpp', 'setup.cpp', 'workload.cpp')
if have_cuda
  adapter_sources += files('gpu_sweeps.cpp')
endif
