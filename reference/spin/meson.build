reference_sources += files('serial.cpp', 'waveform.cpp')
