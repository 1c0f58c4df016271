sources += files('axes.cpp', 'axis_series.cpp', 'blocks.cpp', 'equilibrium.cpp', 'model.cpp',
                 'plain.cpp', 'serial.cpp', 'series.cpp', 'strips.cpp')
shared += lattice_lib
apart += static_library(
  'cluster_simd', 'simd.cpp', include_directories: root,
  cpp_args: reference_args + cpp.get_supported_arguments('-mprefer-vector-width=512'))
