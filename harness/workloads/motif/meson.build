sources += files('discovery.cpp', 'params.cpp', 'scan.cpp', 'sequence.cpp', 'workload.cpp')
sources += files('../../../formats/sequences/hit_list.cpp', '../../../formats/sequences/logo.cpp',
                 '../../../formats/sequences/spooled_fasta.cpp')
gpu_sources += files('gpu.cpp')
deps += sequences_dep
