programs += executable('reprise-scan', 'main.cpp', 'stream.cpp', dependencies: [deps, sequences_dep],
                       kwargs: as_program)
