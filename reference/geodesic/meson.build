sources += files('observer.cpp', 'orbits.cpp', 'picture.cpp', 'shading.cpp', 'tracer.cpp',
                 'worldline.cpp')
# Without -march, whose fused multiply-adds would change the last bits of a case's inputs.
apart += static_library('geodesic_inputs', 'accuracy.cpp', 'camera.cpp', include_directories: root)
