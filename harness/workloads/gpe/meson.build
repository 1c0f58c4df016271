sources += files('files.cpp', 'judge.cpp', 'review.cpp', 'setup.cpp', 'workload.cpp')
gpu_sources += files('gpu.cpp')
