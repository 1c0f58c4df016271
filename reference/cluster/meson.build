sources += files('equilibrium.cpp', 'model.cpp', 'serial.cpp')
shared += lattice_lib
