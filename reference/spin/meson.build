sources += files('edges.cpp', 'serial.cpp', 'waveform.cpp')
