reference_sources += files('exact.cpp', 'models.cpp', 'probes.cpp', 'serial.cpp')
