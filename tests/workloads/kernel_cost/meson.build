sources += files('bounds_test.cpp', 'generator.cpp', 'lowering_test.cpp', 'simulator_test.cpp')
gpu_sources += files('gpu_test.cpp')
