sources += files('field.cpp', 'judge.cpp', 'noises.cpp', 'plots.cpp', 'review.cpp', 'setup.cpp',
                 'tables.cpp', 'waveforms.cpp', 'workload.cpp')
gpu_sources += files('gpu.cpp')
deps += adapters['jit']
