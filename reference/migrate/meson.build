sources += files('placement.cpp', 'sha256.cpp')
