sources += files('blocks.cu', 'boundary.cpp', 'chain.cu', 'evolve.cpp', 'measure.cu', 'network.cu',
                 'peps.cu', 'solver.cpp', 'wide_measure.cu')
deps += [dependency('cuda', modules: ['cusolver'], include_type: 'system'), toolkit_path_dep]
