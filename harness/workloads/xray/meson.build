adapter_sources += files('files.cpp', 'gradient_check.cpp', 'judge.cpp', 'materials.cpp',
                         'mesh_file.cpp', 'nesting.cpp', 'parameters.cpp', 'probe.cpp',
                         'runners.cpp', 'scanner.cpp', 'setup.cpp', 'workload.cpp')

xraylib_dep = dependency('libxrl', version: '>=4', required: get_option('xraylib'),
                         include_type: 'system')
adapter_deps += xraylib_dep
adapter_sources += files(xraylib_dep.found() ? 'xraylib.cpp' : 'no_xraylib.cpp')
if have_cuda
  adapter_sources += files('gpu_runner.cpp')
endif
