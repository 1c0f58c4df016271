sources += files('solver.cpp')
gpu_texts += files('spin_arguments.cuh', 'spin_groups.cuh', 'spin_kernels.cuh')
