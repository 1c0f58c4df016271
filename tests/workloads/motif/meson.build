test_sources += files('reference_test.cpp')
if have_cuda
  test_sources += files('gpu_test.cpp')
endif
planted_sources += files('bugs.cpp')
