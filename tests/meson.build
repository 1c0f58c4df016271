gtest_dep = dependency('gmock_main', required: get_option('tests'), include_type: 'system')
if not gtest_dep.found()
  subdir_done()
endif

as_test = {'link_language': 'cpp', 'build_by_default': false}
as_test_module = as_test + {'name_prefix': '', 'link_args': private_link_args}
as_unit_test = as_test + {'override_options': ['optimization=1']}

# pytest runs these: see scripts/test.
test_programs = [
  executable(
    'unit-tests',
    have_cuda ? 'harness/api_gpu_test.cu' : [],
    'harness/api_test.cpp',
    'harness/arrays_test.cpp',
    'harness/declaring_test.cpp',
    'harness/check_test.cpp',
    'harness/conclude_test.cpp',
    'harness/energy_test.cpp',
    'harness/gpu_work_test.cpp',
    'harness/host_test.cpp',
    'harness/other_work_test.cpp',
    'harness/parameters_test.cpp',
    'harness/plot_test.cpp',
    'harness/pool_test.cpp',
    'harness/program_timer_test.cpp',
    'harness/ratio_test_test.cpp',
    'harness/report_test.cpp',
    'harness/sampling_test.cpp',
    'harness/sanitizer_test.cpp',
    'harness/sequential_test_test.cpp',
    'harness/statistical_test.cpp',
    'harness/trends_test.cpp',
    'reference/lattice_test.cpp',
    'reference/pack_math_test.cpp',
    'reference/threads_test.cpp',
    link_with: [lattice_lib, support_lib],
    dependencies: [runner_dep, gtest_dep],
    kwargs: as_unit_test,
  ),
  executable('reprise-planted', 'planted/main.cpp', dependencies: cli_dep, kwargs: as_test),
  executable('reprise-slowed', 'gate/slowed.cpp', dependencies: cli_dep, kwargs: as_test),
  executable('gate-gpu-benchmarks', 'gate/gpu_benchmarks.cpp', dependencies: [cli_dep, json_dep], kwargs: as_test),
  executable('gate-replay', 'gate/replay.cpp', dependencies: [core_dep, json_dep], kwargs: as_unit_test),
]
google_benchmark_dep = dependency('benchmark', required: false, include_type: 'system')
if google_benchmark_dep.found()
  test_programs += executable('gate-benchmarks', 'gate/benchmarks.cpp', dependencies: google_benchmark_dep,
                              override_options: 'optimization=2', kwargs: as_test)
endif
plant_lib = static_library('plant', 'planted/plant.cpp', dependencies: core_dep, build_by_default: false)
subdir('planted/toys')
subdir('ports')
subdir('workloads')
alias_target('test-programs', test_programs, test_ports)

if '-fsanitize=fuzzer-no-link' in get_option('cpp_args')
  executable('reprise-fuzz', 'formats/fuzz.cpp', dependencies: cli_dep, link_args: '-fsanitize=fuzzer')
endif
