sources += files('kuramoto.cu', 'moments.cu', 'paths.cpp')
gpu_texts += files('sde_arguments.cuh', 'sde_normals.cuh', 'sde_paths.cuh')
