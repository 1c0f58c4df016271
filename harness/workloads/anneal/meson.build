sources += files('audit.cpp', 'judge.cpp', 'tables.cpp', 'workload.cpp')
gpu_sources += files('gpu.cpp')
