adapter_sources += files('conductivity.cpp', 'files.cpp', 'judge.cpp', 'materials.cpp',
                         'parameters.cpp', 'runner.cpp', 'setup.cpp', 'transient.cpp',
                         'volume.cpp', 'workload.cpp')
if have_cuda
  adapter_sources += files('gpu_engine.cpp')
endif
