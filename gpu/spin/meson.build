sources += files('solver.cpp')
gpu_texts += files('spin_arguments.cuh', 'spin_ensembles.cuh', 'spin_groups.cuh',
                   'spin_kernels.cuh', 'spin_noise.cuh', 'spin_steps.cuh')
