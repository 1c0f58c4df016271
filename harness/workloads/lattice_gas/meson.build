sources += files('files.cpp', 'judge.cpp', 'setup.cpp', 'start.cpp', 'workload.cpp')
gpu_sources += files('gpu_steps.cpp')
deps += image_parameters_dep
