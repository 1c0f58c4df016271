sources += files('correlations.cpp', 'judge.cpp', 'plots.cpp', 'reading.cpp', 'review.cpp',
                 'setup.cpp', 'workload.cpp')
gpu_sources += files('gpu.cpp')
