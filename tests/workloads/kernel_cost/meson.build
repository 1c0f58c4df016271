test_sources += files('bounds_test.cpp', 'generator.cpp', 'lowering_test.cpp', 'simulator_test.cpp')
if have_cuda
  test_sources += files('gpu_test.cpp')
endif
planted_sources += files('bugs.cpp')
