adapter_sources += files('files.cpp', 'judge.cpp', 'review.cpp', 'setup.cpp', 'waveforms.cpp',
                         'workload.cpp')
if have_cuda
  adapter_sources += files('gpu_runner.cpp')
endif
