sources += files('analysis.cpp', 'annealing.cpp', 'history.cpp', 'plain.cpp', 'serial.cpp',
                 'summary.cpp')
shared += lattice_lib
