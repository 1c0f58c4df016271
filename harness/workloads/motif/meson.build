sources += files('discovery.cpp', 'hit_files.cpp', 'params.cpp', 'scan.cpp', 'sequence.cpp',
                 'workload.cpp')
gpu_sources += files('gpu.cpp')
deps += sequences_dep
