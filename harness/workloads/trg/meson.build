sources += files('judge.cpp', 'plots.cpp', 'review.cpp', 'runners.cpp', 'setup.cpp', 'workload.cpp')
gpu_sources += files('gpu.cpp')
