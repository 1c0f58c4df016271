sources += files('judge.cpp', 'plots.cpp', 'review.cpp', 'setup.cpp', 'workload.cpp')
gpu_sources += files('gpu.cpp')
