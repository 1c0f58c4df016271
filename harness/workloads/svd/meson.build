sources += files('input.cpp', 'judge.cpp', 'workload.cpp')
gpu_sources += files('cusolver_peer.cpp', 'gpu_runners.cpp')
gpu_deps += dependency('cuda', modules: ['cusolver'], required: have_cuda, include_type: 'system')
