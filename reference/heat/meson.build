sources += files('finite_volume.cpp', 'model.cpp', 'serial.cpp')
