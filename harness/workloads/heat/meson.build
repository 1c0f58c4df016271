sources += files('files.cpp', 'judge.cpp', 'setup.cpp', 'volume.cpp', 'workload.cpp')
gpu_sources += files('gpu.cpp')
deps += image_parameters_dep
