sources += files('reference_test.cpp', 'solver_test.cpp')
gpu_sources += files('gpu_solver_test.cpp', 'gpu_test.cpp')
