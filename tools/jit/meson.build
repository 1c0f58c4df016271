programs += executable('reprise-jit', 'stages.cpp', have_cuda ? 'cuda_stages.cpp' : 'no_cuda.cpp',
                       dependencies: deps, kwargs: as_program)
