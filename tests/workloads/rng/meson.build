sources += files('cpu_test.cpp')
gpu_sources += files('gpu_test.cpp', 'own_kernel.cu')
