sources += files('exact.cpp', 'models.cpp', 'probes.cpp', 'serial.cpp')
shared += lattice_lib
