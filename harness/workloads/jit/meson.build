sources += files('judge.cpp', 'names.cpp', 'setup.cpp', 'sweep.cpp', 'workload.cpp')
gpu_sources += files('gpu.cpp')
kernels += files('cub_peer.cu')
