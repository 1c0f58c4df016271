gtest_dep = dependency('gmock_main', required: get_option('tests'), include_type: 'system')
if not gtest_dep.found()
  subdir_done()
endif

test_sources = files(
  'harness/arrays_test.cpp',
  'harness/check_test.cpp',
  'harness/conclude_test.cpp',
  'harness/energy_test.cpp',
  'harness/host_test.cpp',
  'harness/other_work_test.cpp',
  'harness/parameters_test.cpp',
  'harness/pool_test.cpp',
  'harness/ratio_test_test.cpp',
  'harness/report_test.cpp',
  'harness/sampling_test.cpp',
  'harness/sanitizer_test.cpp',
  'harness/statistical_test.cpp',
  'harness/trends_test.cpp',
  'reference/lattice_test.cpp',
)
planted_sources = files('planted/main.cpp', 'planted/plant.cpp', 'planted/squares.cpp',
                        'planted/walk.cpp')
if have_cuda
  planted_sources += files('planted/kernels.cu')
endif

declarations = []
calls = []
foreach name : workloads
  subdir('workloads' / name.underscorify())
  declarations += 'Workload @0@_with_bugs(Workload real);'.format(name.underscorify())
  calls += '@0@_with_bugs(find_workload(real, "@1@"))'.format(name.underscorify(), name)
endforeach
planted_sources += configure_file(
  input: 'planted/registry.cpp.in',
  output: 'planted_registry.cpp',
  configuration: {'DECLARATIONS': '\n'.join(declarations), 'CALLS': ', '.join(calls)},
)

subdir('ports')

if '-fsanitize=fuzzer-no-link' in get_option('cpp_args')
  executable('reprise-fuzz', 'formats/fuzz.cpp', dependencies: workloads_dep, link_args: '-fsanitize=fuzzer')
endif

# pytest runs these: see scripts/test.
alias_target(
  'test-programs',
  executable('unit-tests', test_sources, dependencies: [workloads_dep, gtest_dep],
             override_options: ['optimization=1'], link_language: 'cpp', build_by_default: false),
  executable('reprise-planted', planted_sources, dependencies: workloads_dep,
             link_language: 'cpp', build_by_default: false),
  executable('reprise-slowed', 'gate/slowed.cpp', dependencies: workloads_dep,
             link_language: 'cpp', build_by_default: false),
  test_ports,
)
