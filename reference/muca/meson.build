sources += files('sampling.cpp', 'serial.cpp')
shared += lattice_lib
