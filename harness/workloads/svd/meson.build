sources += files('judge.cpp', 'setup.cpp', 'workload.cpp')
gpu_sources += files('cusolver_peer.cpp', 'gpu.cpp')
gpu_deps += dependency('cuda', modules: ['cusolver'], required: have_cuda, include_type: 'system')
