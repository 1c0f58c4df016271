gpu_sources += files('gpu_test.cpp')
