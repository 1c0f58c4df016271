sources += files('input.cpp', 'limits.cpp', 'workload.cpp')
gpu_sources += files('gpu.cpp')
kernels += files('cub_peer.cu')
