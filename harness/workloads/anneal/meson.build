sources += files('judge.cpp', 'plots.cpp', 'tables.cpp', 'workload.cpp')
gpu_sources += files('gpu.cpp')
