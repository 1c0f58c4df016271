programs += executable('reprise-scan', 'chunks.cpp', 'main.cpp', 'ordered_text.cpp', 'stream.cpp',
                       have_cuda ? 'on_gpu.cpp' : 'no_cuda.cpp',
                       dependencies: [deps, sequences_dep], kwargs: as_program)
