adapter_sources = []
adapter_deps = [harness_dep]
extra_programs = []
declarations = []
calls = []
foreach name : workloads
  subdir(name.underscorify())
  declarations += 'Workload @0@_workload();'.format(name.underscorify())
  calls += '@0@_workload()'.format(name.underscorify())
endforeach

registry = configure_file(
  input: 'registry.cpp.in',
  output: 'registry.cpp',
  configuration: {'DECLARATIONS': '\n'.join(declarations), 'CALLS': ', '.join(calls)},
)

workloads_dep = declare_dependency(
  link_with: static_library('reprise_workloads', adapter_sources, registry,
                            dependencies: adapter_deps),
  dependencies: adapter_deps,
)
