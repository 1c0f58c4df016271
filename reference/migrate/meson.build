sources += files('generators.cpp', 'placement.cpp', 'sha256.cpp')
