sources += files('dipoles.cpp', 'fourier.cpp', 'measure.cpp', 'model.cpp')
# Without the flag, each complex product is tested for NaN, and no loop with one is vectorised.
apart += static_library('gpe_serial', 'serial.cpp', include_directories: root,
                        cpp_args: reference_args + cpp.get_supported_arguments('-fcx-limited-range'))
# Without -march, whose fused products would change the last bits of what both processors report.
apart += static_library('gpe_portable', 'accuracy.cpp', 'density.cpp', 'evolution.cpp',
                        include_directories: root)
