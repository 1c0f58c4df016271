adapter_sources += files('evolver.cpp', 'files.cpp', 'judge.cpp', 'keys.cpp', 'setup.cpp',
                         'workload.cpp')
