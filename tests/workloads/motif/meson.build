sources += files('reading_test.cpp', 'reference_test.cpp')
deps += [sequences_dep, zlib_dep]
gpu_sources += files('gpu_test.cpp')
