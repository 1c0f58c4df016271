sources += files('audit.cpp', 'finite_volume.cpp', 'model.cpp', 'plain.cpp', 'run.cpp', 'serial.cpp')
# Without -march, whose fused products would change the last bits of inputs from machine to machine.
apart += static_library('heat_portable', 'conductivity.cpp', 'experiment.cpp', 'medium.cpp',
                        'samples.cpp', 'transient.cpp', include_directories: root)
vector_args = cpp.get_supported_arguments('-fopenmp-simd', '-mprefer-vector-width=512')
apart += static_library('heat_simd', 'simd.cpp', 'solver.cpp', include_directories: root,
                        cpp_args: reference_args + vector_args)
