adapter_sources += files('evolver.cpp', 'inputs.cpp', 'judge.cpp', 'review.cpp', 'setup.cpp',
                         'workload.cpp')
if have_cuda
  adapter_sources += files('gpu_engine.cpp')
endif
