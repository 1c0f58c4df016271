sources += files('judge.cpp', 'names.cpp', 'overflow.cpp', 'setup.cpp', 'sweep.cpp', 'workload.cpp')
gpu_sources += files('gpu_runners.cpp')
kernels += files('cub_peer.cu')
