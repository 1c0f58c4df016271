programs += executable('reprise-jit', 'stages.cpp', dependencies: deps, kwargs: as_program)
