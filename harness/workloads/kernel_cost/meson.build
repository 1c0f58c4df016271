sources += files('extent.cpp', 'judge.cpp', 'setup.cpp', 'source.cpp', 'workload.cpp')
gpu_sources += files('gpu.cpp')
deps += json_dep
