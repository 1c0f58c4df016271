reference_sources += files('kuramoto.cpp', 'serial.cpp')
