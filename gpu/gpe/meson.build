sources += files('condensate.cu', 'dipoles.cu', 'evolution.cpp', 'fft.cpp', 'integrals.cu',
                 'paper.cu', 'tuned.cu')
deps += [dependency('cuda', modules: ['cufft'], include_type: 'system'), toolkit_path_dep]
