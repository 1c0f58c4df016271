sources += files('blocks.cu', 'chain.cu', 'evolve.cpp', 'measure.cu', 'peps.cu', 'solver.cpp',
                 'wide_measure.cu')
deps += [dependency('cuda', modules: ['cusolver'], include_type: 'system'), toolkit_path_dep]
