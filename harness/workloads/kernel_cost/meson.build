sources += files('extent.cpp', 'judge.cpp', 'setup.cpp', 'source.cpp', 'source_lines.cpp',
                 'workload.cpp')
gpu_sources += files('gpu_runners.cpp')
deps += json_dep
