sources += files('request.cpp', 'workload.cpp')
gpu_sources += files('gpu_runners.cpp')
gpu_deps += dependency('cuda', modules: ['curand'], required: have_cuda, include_type: 'system')
