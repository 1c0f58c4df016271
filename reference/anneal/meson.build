sources += files('analysis.cpp', 'annealing.cpp', 'lineage.cpp', 'serial.cpp')
shared += lattice_lib
