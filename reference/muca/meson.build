sources += files('density.cpp', 'plain.cpp', 'sampling.cpp', 'serial.cpp')
shared += lattice_lib
