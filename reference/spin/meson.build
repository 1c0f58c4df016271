reference_sources += files('edges.cpp', 'serial.cpp', 'waveform.cpp')
