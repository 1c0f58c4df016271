sources += files('input.cpp', 'limits.cpp', 'workload.cpp')
gpu_sources += files('gpu_runners.cpp')
kernels += files('cub_peer.cu')
