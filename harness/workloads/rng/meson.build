sources += files('selection.cpp', 'workload.cpp')
gpu_sources += files('gpu.cpp')
gpu_deps += dependency('cuda', modules: ['curand'], required: have_cuda, include_type: 'system')
