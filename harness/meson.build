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

harness_sources = files(
  'agreement/check.cpp',
  'agreement/estimate.cpp',
  'agreement/profile.cpp',
  'agreement/statistical.cpp',
  'arrays/array.cpp',
  'arrays/array_file.cpp',
  'arrays/dtype.cpp',
  'arrays/hash.cpp',
  'arrays/matrix_market.cpp',
  'arrays/npy_header.cpp',
  'cli/cli.cpp',
  'cli/describe.cpp',
  'cli/doctor.cpp',
  'cli/run.cpp',
  'measure/all_cores.cpp',
  'measure/cpu_timer.cpp',
  'measure/energy.cpp',
  'measure/host_rig.cpp',
  'measure/rapl.cpp',
  'measure/sampling.cpp',
  'measure/throttle.cpp',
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
  'run/stepping.cpp',
  'run/supervisor.cpp',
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
  link_with: static_library('reprise_harness', harness_sources, build_info,
                            dependencies: harness_deps),
  dependencies: harness_deps,
)

subdir('workloads')
