sources += files('annealer.cpp', 'audit.cpp', 'judge.cpp', 'outcome.cpp', 'tables.cpp',
                 'workload.cpp')
gpu_sources += files('gpu_population.cpp')
