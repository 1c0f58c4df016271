sources += files('judge.cpp', 'outputs.cpp', 'plots.cpp', 'sampler.cpp', 'workload.cpp')
gpu_sources += files('gpu.cpp')
