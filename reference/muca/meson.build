reference_sources += files('sampling.cpp', 'serial.cpp')
