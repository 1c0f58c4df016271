sources += files('bvh.cpp', 'mesh.cpp', 'mixing.cpp', 'outline.cpp', 'projector.cpp',
                 'rasteriser.cpp', 'refraction.cpp', 'repair.cpp', 'shot.cpp', 'slicer.cpp',
                 'straight.cpp', 'tracer.cpp')
# Without -march, whose fused multiply-adds would change the last bits of inputs and of limits.
apart += static_library('xray_inputs', 'comparison.cpp', 'gradient_estimator.cpp', 'nesting.cpp',
                        'probe.cpp', 'scanner.cpp', include_directories: root)
# Without these flags, a square root is not vectorised, or takes half a vector at a time.
lane_args = cpp.get_supported_arguments('-fno-math-errno', '-mprefer-vector-width=512')
apart += static_library('xray_simd', 'simd.cpp', include_directories: root,
                        cpp_args: reference_args + eigen_args + lane_args)
