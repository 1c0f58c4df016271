sources += files('body.cpp', 'files.cpp', 'judge.cpp', 'setup.cpp', 'solve.cpp', 'volume.cpp',
                 'workload.cpp')
gpu_sources += files('gpu.cpp')
deps += image_parameters_dep
