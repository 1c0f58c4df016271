test_sources += files('ledger_test.cpp', 'reference_test.cpp')
if have_cuda
  test_sources += files('gpu_test.cpp')
endif
planted_sources += files('bugs.cpp')
