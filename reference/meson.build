eigen_dep = dependency('eigen3', version: '>=3.4', include_type: 'system')

reference_args = get_option('native') ? cpp.get_supported_arguments('-march=native') : []
reference_sources = files('support/half.cpp')
reference_deps = [eigen_dep]
foreach name : workloads
  subdir(name.underscorify())
endforeach

reference_lib = library(
  'reprise_reference',
  reference_sources,
  include_directories: root,
  cpp_args: reference_args,
  dependencies: reference_deps,
)
reference_dep = declare_dependency(link_with: reference_lib, include_directories: root)
