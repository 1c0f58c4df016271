sources += files('evolver.cpp', 'inputs.cpp', 'judge.cpp', 'review.cpp', 'setup.cpp',
                 'workload.cpp')
gpu_sources += files('gpu_engine.cpp')
