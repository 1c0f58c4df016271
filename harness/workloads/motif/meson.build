sources += files('discovery.cpp', 'generate.cpp', 'hit_text.cpp', 'logo.cpp', 'request.cpp',
                 'scan.cpp', 'sequence.cpp', 'workload.cpp')
gpu_sources += files('gpu_runners.cpp')
deps += sequences_dep
