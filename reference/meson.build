eigen_dep = dependency('eigen3', version: '>=3.4', include_type: 'system')

march = get_option('march')
reference_args = get_option('native') ? cpp.get_supported_arguments('-march=' + march) : []
reference_sources = files('lattice/exact.cpp', 'lattice/spectrum.cpp', 'support/half.cpp',
                          'support/lapack.cpp')
reference_deps = [
  eigen_dep,
  dependency('lapacke', include_type: 'system'),
  dependency('openblas', include_type: 'system'),
]
foreach name : workloads
  subdir(name.underscorify())
endforeach

# GCC 12 warns falsely about its own AVX-512 headers, and Eigen loads a pair of floats as a double.
eigen_args = cpp.get_supported_arguments('-Wno-maybe-uninitialized', '-Wno-uninitialized',
                                         '-fno-sanitize=alignment')

reference_lib = library(
  'reprise_reference',
  reference_sources,
  include_directories: root,
  cpp_args: reference_args + eigen_args,
  dependencies: reference_deps,
  install: not meson.is_subproject(),
)
reference_dep = declare_dependency(link_with: reference_lib, include_directories: root)
