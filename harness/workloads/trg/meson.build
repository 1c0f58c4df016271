adapter_sources += files('judge.cpp', 'review.cpp', 'runners.cpp', 'scan.cpp', 'setup.cpp',
                         'workload.cpp')
if have_cuda
  adapter_sources += files('gpu_plan.cpp')
endif
