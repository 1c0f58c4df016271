fftw_dep = dependency('fftw3', include_type: 'system')
reference_sources += files('dipoles.cpp', 'measure.cpp', 'model.cpp')
reference_deps += [
  fftw_dep,
  # Without the flag, each complex product is tested for NaN, and no loop with one is vectorised.
  declare_dependency(link_whole: static_library(
    'reprise_condensate', 'serial.cpp', include_directories: root,
    cpp_args: reference_args + cpp.get_supported_arguments('-fcx-limited-range'))),
]
