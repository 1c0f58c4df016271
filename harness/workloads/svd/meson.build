sources += files('judge.cpp', 'setup.cpp', 'workload.cpp')
gpu_sources += files('cusolver_peer.cpp', 'gpu.cpp')
kernels += files('gram_peer.cu')
gpu_deps += dependency('cuda', modules: ['cublas', 'cusolver'], required: have_cuda,
                       include_type: 'system')
