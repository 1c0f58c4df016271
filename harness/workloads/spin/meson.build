sources += files('judge.cpp', 'plots.cpp', 'review.cpp', 'setup.cpp', 'waveforms.cpp',
                 'workload.cpp')
gpu_sources += files('gpu.cpp')
deps += adapters['jit']
