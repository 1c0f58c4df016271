reference_sources += files('equilibrium.cpp', 'model.cpp', 'serial.cpp')
