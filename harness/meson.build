fmt_dep = dependency('fmt', version: '>=9', include_type: 'system')
harness_deps = [
  reference_dep,
  gpu_dep,
  fmt_dep,
  dependency('benchmark', version: '>=1.7', include_type: 'system'),
  dependency('nlohmann_json', version: '>=3.11', include_type: 'system'),
  dependency('CLI11', version: '>=2.1', include_type: 'system'),
  dependency('libcrypto', include_type: 'system'),
  dependency('threads'),
  dependency('dl'),
]

optimisation = '-O' + get_option('optimization')
cuda_compiler = have_cuda ? 'nvcc ' + meson.get_compiler('cuda').version() : ''
cuda_flags = have_cuda ? [optimisation] + cuda_args + get_option('cuda_args') : []
build_info = custom_target(
  output: 'build_info.cpp',
  command: [
    python, files('../scripts/build_info.py'), '@OUTPUT@', all_workloads,
    '--version=' + meson.project_version(),
    '--build-type=' + (get_option('b_sanitize') == 'none' ? get_option('buildtype') : 'sanitized'),
    '--compiler=@0@ @1@'.format(cpp.get_id(), cpp.version()),
    '--reference-flags=' + ' '.join([optimisation] + reference_args + get_option('cpp_args')),
    '--cuda-compiler=' + cuda_compiler,
    '--cuda-flags=' + ' '.join(cuda_flags),
  ],
  build_always_stale: true,
)

starter_files = custom_target(
  input: [
    '../include/reprise_port.h',
    'ports/starters/port.c.in',
    'ports/starters/port.cu.in',
    'ports/starters/port.f90.in',
    'ports/starters/port.py.in',
    'ports/starters/reprise_io.f90',
    'ports/starters/reprise_io.h',
  ],
  output: 'starter_files.cpp',
  command: [python, files('../scripts/embed.py'), '@OUTPUT@', '@INPUT@'],
)

harness_sources = files(
  'agreement/array_check.cpp',
  'agreement/check.cpp',
  'agreement/diagnosis.cpp',
  'agreement/estimate.cpp',
  'agreement/profile.cpp',
  'agreement/statistical.cpp',
  'arrays/array.cpp',
  'arrays/array_file.cpp',
  'arrays/dtype.cpp',
  'arrays/hash.cpp',
  'arrays/matrix_market.cpp',
  'arrays/npy_header.cpp',
  'arrays/text_table.cpp',
  'cli/cli.cpp',
  'cli/describe.cpp',
  'cli/doctor.cpp',
  'cli/run.cpp',
  'cli/screen.cpp',
  'cli/starter.cpp',
  'cli/validate.cpp',
  'cli/validate_outputs.cpp',
  'measure/all_cores.cpp',
  'measure/cpu_timer.cpp',
  'measure/energy.cpp',
  'measure/host_rig.cpp',
  'measure/rapl.cpp',
  'measure/sampling.cpp',
  'measure/throttle.cpp',
  'ports/command.cpp',
  'ports/exchange.cpp',
  'ports/library.cpp',
  'ports/monte_carlo.cpp',
  'ports/program.cpp',
  'ports/spec.cpp',
  'ports/spec_workload.cpp',
  'ports/with_port.cpp',
  'report/conclude.cpp',
  'report/record_json.cpp',
  'report/report_file.cpp',
  'report/table.cpp',
  'run/case_runner.cpp',
  'run/coverage.cpp',
  'run/datasets.cpp',
  'run/messages.cpp',
  'run/prepared_case.cpp',
  'run/selection.cpp',
  'run/shrink.cpp',
  'run/stepping.cpp',
  'run/supervisor.cpp',
  'run/validation.cpp',
  'run/worker.cpp',
  'support/files.cpp',
  'support/host.cpp',
  'support/json.cpp',
  'support/process.cpp',
  'support/text.cpp',
  'workload/parameters.cpp',
)
if have_cuda
  harness_sources += files(
    'device/ceilings.cu',
    'device/device.cpp',
    'device/device_rig.cpp',
    'device/gpu_timer.cpp',
    'device/instruments.cu',
    'device/nvml.cpp',
  )
endif

harness_dep = declare_dependency(
  link_with: static_library('reprise_harness', harness_sources, build_info, starter_files,
                            dependencies: harness_deps),
  dependencies: harness_deps,
)

subdir('workloads')
