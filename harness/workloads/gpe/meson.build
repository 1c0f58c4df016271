adapter_sources += files('evolver.cpp', 'files.cpp', 'judge.cpp', 'keys.cpp', 'resolution.cpp',
                         'review.cpp', 'serial_engine.cpp', 'setup.cpp', 'workload.cpp')
adapter_deps += fftw_dep
if have_cuda
  adapter_sources += files('gpu_engine.cpp')
endif
