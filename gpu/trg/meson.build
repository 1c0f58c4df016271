gpu_sources += files('hotrg.cu', 'libraries.cu', 'move.cu', 'strided.cu', 'subspace.cu')
gpu_deps += [dependency('cuda', modules: ['cublas', 'cusolver'], include_type: 'system'),
             toolkit_path_dep]
