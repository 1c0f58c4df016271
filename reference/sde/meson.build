sources += files('kuramoto.cpp', 'serial.cpp')
