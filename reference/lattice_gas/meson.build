sources += files('measure.cpp', 'model.cpp', 'serial.cpp')
