sources += files('evolver.cpp', 'files.cpp', 'judge.cpp', 'keys.cpp', 'resolution.cpp',
                 'review.cpp', 'serial_engine.cpp', 'setup.cpp', 'workload.cpp')
gpu_sources += files('gpu_engine.cpp')
