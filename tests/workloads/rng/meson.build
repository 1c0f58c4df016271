test_sources += files('cpu_test.cpp')
if have_cuda
  test_sources += files('gpu_test.cpp', 'own_kernel.cu')
endif
planted_sources += files('bugs.cpp')
