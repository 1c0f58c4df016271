sources += files('correlation.cpp', 'kuramoto.cpp', 'kuramoto_judge.cpp', 'paths.cpp',
                 'paths_files.cpp', 'paths_judge.cpp', 'paths_review.cpp', 'plots.cpp', 'setup.cpp',
                 'workload.cpp')
gpu_sources += files('gpu.cpp')
deps += adapters['jit']
