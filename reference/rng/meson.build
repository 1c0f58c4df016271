sources += files('jump.cpp', 'simd.cpp', 'streams.cpp')
