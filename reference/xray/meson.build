sources += files('bvh.cpp', 'mesh.cpp', 'mixing.cpp', 'projector.cpp', 'rasteriser.cpp',
                           'refraction.cpp', 'repair.cpp', 'shot.cpp', 'tracer.cpp')
