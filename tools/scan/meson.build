programs += executable('reprise-scan', 'main.cpp', 'stream.cpp', have_cuda ? 'on_gpu.cpp' : 'no_cuda.cpp',
                       dependencies: [deps, sequences_dep], kwargs: as_program)
