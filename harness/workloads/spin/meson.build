sources += files('files.cpp', 'judge.cpp', 'review.cpp', 'setup.cpp', 'waveforms.cpp',
                 'workload.cpp')
gpu_sources += files('gpu_runner.cpp')
deps += adapters['jit']
