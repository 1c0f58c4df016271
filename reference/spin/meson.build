sources += files('edges.cpp', 'serial.cpp', 'steps.cpp', 'waveform.cpp')
