sources += files('bvh.cpp', 'mesh.cpp', 'mixing.cpp', 'projector.cpp', 'rasteriser.cpp',
                 'refraction.cpp', 'repair.cpp', 'shot.cpp', 'straight.cpp', 'tracer.cpp')
# Without -march, whose fused multiply-adds would change the last bits of inputs and of limits.
apart += static_library('xray_inputs', 'gradient_estimator.cpp', 'nesting.cpp', 'probe.cpp',
                        'scanner.cpp', include_directories: root)
