adapter_sources += files('files.cpp', 'judge.cpp', 'setup.cpp', 'start.cpp', 'workload.cpp')
if have_cuda
  adapter_sources += files('gpu_steps.cpp')
endif
