optimisation = '-O' + get_option('optimization')
cuda_compiler = have_cuda ? 'nvcc ' + meson.get_compiler('cuda').version() : ''
cuda_flags = have_cuda ? [optimisation] + cuda_args + get_option('cuda_args') : []
build_info = custom_target(
  output: 'build_info.cpp',
  command: [
    python, files('../../scripts/build_info.py'), '@OUTPUT@', all_workloads,
    '--configured', workloads,
    '--version=' + meson.project_version(),
    '--build-type=' + (get_option('b_sanitize') == 'none' ? get_option('buildtype') : 'sanitized'),
    '--compiler=@0@ @1@'.format(cpp.get_id(), cpp.version()),
    '--reference-flags=' + ' '.join([optimisation] + reference_args + get_option('cpp_args')),
    '--installed-datasets=' + datasets_from_lib,
    '--cuda-compiler=' + cuda_compiler,
    '--cuda-flags=' + ' '.join(cuda_flags),
  ],
  build_always_stale: true,
)

sources = files(
  'agreement/array_check.cpp',
  'agreement/check.cpp',
  'agreement/diagnosis.cpp',
  'agreement/error_map.cpp',
  'agreement/pieces.cpp',
  'agreement/profile.cpp',
  'agreement/rule.cpp',
  'agreement/scales.cpp',
  'agreement/statistical.cpp',
  'agreement/tally.cpp',
  'api/agree.cpp',
  'api/results.cpp',
  'api/timing.cpp',
  'arrays/array.cpp',
  'arrays/array_file.cpp',
  'arrays/bytes.cpp',
  'arrays/dtype.cpp',
  'arrays/hash.cpp',
  'arrays/merkle.cpp',
  'arrays/npy_header.cpp',
  'arrays/picture.cpp',
  'arrays/variable.cpp',
  'compare/catch2.cpp',
  'compare/comparison.cpp',
  'compare/counters.cpp',
  'compare/criterion.cpp',
  'compare/formats.cpp',
  'compare/google_benchmark.cpp',
  'compare/history.cpp',
  'compare/hyperfine.cpp',
  'compare/kernel_changes.cpp',
  'compare/matching.cpp',
  'compare/measures.cpp',
  'compare/mismatch.cpp',
  'compare/nvbench.cpp',
  'compare/own_report.cpp',
  'compare/pytest_benchmark.cpp',
  'compare/ratio_test.cpp',
  'compare/result_sources.cpp',
  'compare/results.cpp',
  'compare/scope.cpp',
  'compare/summary.cpp',
  'compare/sequential_test.cpp',
  'compare/trends.cpp',
  'compare/until_decided.cpp',
  'device/program_trace.cpp',
  'measure/cpu_timer.cpp',
  'measure/energy.cpp',
  'measure/gpu_work.cpp',
  'measure/other_work.cpp',
  'measure/rapl.cpp',
  'measure/sampling.cpp',
  'measure/throttle.cpp',
  'report/collection.cpp',
  'report/conclude.cpp',
  'report/figures.cpp',
  'report/pool.cpp',
  'report/ratios.cpp',
  'report/record_json.cpp',
  'report/report_file.cpp',
  'report/table.cpp',
  'support/commit.cpp',
  'support/file_roles.cpp',
  'support/files.cpp',
  'support/host.cpp',
  'support/host_facts.cpp',
  'support/installation.cpp',
  'support/json.cpp',
  'support/printed.cpp',
  'support/process.cpp',
  'support/save_folder.cpp',
  'support/text.cpp',
  'workload/lists.cpp',
  'workload/parameter_set.cpp',
  'workload/parameters.cpp',
  'workload/problem.cpp',
  'workload/stepper.cpp',
)
device_sources = files('device/no_cuda.cpp')
kernels = []
injection = []
if have_cuda
  device_sources = files('api/gpu.cpp', 'device/cupti_listener.cpp', 'device/device.cpp', 'device/gpu_timer.cpp',
                         'device/neighbours.cpp', 'device/nvml.cpp', 'device/traced_timer.cpp',
                         'device/tracer.cpp')
  kernels = static_library('instruments', 'device/ceilings.cu', 'device/instruments.cu',
                           include_directories: root, dependencies: toolkit_headers_dep)
  # It is loaded into users' programs, so it links only the C library, and shows one symbol.
  injection = shared_module('injection', 'device/cupti_listener.cpp', 'device/injection.cpp',
                            name_prefix: '', include_directories: root,
                            dependencies: [toolkit_headers_dep, dependency('dl')],
                            gnu_symbol_visibility: 'inlineshidden',
                            cpp_args: ['-fno-exceptions', '-fno-sanitize=all', '-U_GLIBCXX_ASSERTIONS'],
                            link_args: ['-fno-sanitize=all', '-Wl,-z,nodelete', '-Wl,--no-undefined'],
                            build_rpath: ':'.join(toolkit_folders),
                            install: true, install_dir: parts_dir, install_rpath: part_rpath)
endif

json_dep = dependency('nlohmann_json', version: '>=3.11', include_type: 'system')
crypto_dep = dependency('libcrypto', include_type: 'system')
png_dep = dependency('libpng', version: '>=1.6', include_type: 'system')
deps = [fmt_dep, json_dep, crypto_dep, png_dep, eigen_dep, runtime_dep, dependency('threads'),
        dependency('dl')]
# Some of NVIDIA's installers keep CUPTI apart from the rest of the toolkit.
if have_cuda and fs.is_dir(toolkit / 'extras/CUPTI/include')
  deps += declare_dependency(compile_args: '-isystem' + toolkit / 'extras/CUPTI/include',
                             link_args: '-Wl,-rpath,' + toolkit / 'extras/CUPTI/lib64')
endif

# The facts of the build change with every commit, so they are compiled apart from the rest.
core_lib = shared_library(
  'reprise_core',
  build_info,
  link_whole: [kernels, static_library('core', sources, device_sources, number_sources, thread_sources,
                                       include_directories: root, dependencies: deps,
                                       override_options: in_batches)],
  include_directories: root,
  dependencies: deps,
  link_args: '-Wl,-Bsymbolic-functions',
  link_depends: injection,
  link_language: 'cpp',
  soversion: '1',
  install: true,
  install_dir: lib_dir,
  install_rpath: library_rpath,
)
core_dep = declare_dependency(link_with: core_lib, include_directories: root,
                              dependencies: [fmt_dep, runtime_dep])
