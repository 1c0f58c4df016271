sources += files('reference_test.cpp')
gpu_sources += files('gpu_test.cpp')
