sources += files('frames.cpp', 'measure.cpp', 'model.cpp', 'plain.cpp', 'serial.cpp', 'start.cpp')
