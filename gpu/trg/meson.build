sources += files('hotrg.cu', 'libraries.cu', 'move.cu', 'scan.cpp', 'strided.cu', 'subspace.cu')
deps += [dependency('cuda', modules: ['cublas', 'cusolver'], include_type: 'system'),
             toolkit_path_dep]
