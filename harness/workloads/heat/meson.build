sources += files('conductivity.cpp', 'files.cpp', 'judge.cpp', 'materials.cpp', 'parameters.cpp',
                 'runner.cpp', 'setup.cpp', 'transient.cpp', 'volume.cpp', 'workload.cpp')
gpu_sources += files('gpu_engine.cpp')
deps += image_parameters_dep
