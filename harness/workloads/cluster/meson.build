sources += files('judge.cpp', 'review.cpp', 'series.cpp', 'setup.cpp', 'workload.cpp')
gpu_sources += files('gpu_sweeps.cpp')
