sources += files('blocks_test.cpp', 'reference_test.cpp')
gpu_sources += files('gpu_test.cpp')
