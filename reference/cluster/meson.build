sources += files('equilibrium.cpp', 'model.cpp', 'plain.cpp', 'serial.cpp', 'series.cpp')
shared += lattice_lib
