sources += files('observer.cpp', 'orbits.cpp', 'shading.cpp', 'tracer.cpp',
                           'worldline.cpp')
