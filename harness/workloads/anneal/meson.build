adapter_sources += files('annealer.cpp', 'audit.cpp', 'judge.cpp', 'outcome.cpp', 'tables.cpp', 'workload.cpp')
if have_cuda
  adapter_sources += files('gpu_population.cpp')
endif
