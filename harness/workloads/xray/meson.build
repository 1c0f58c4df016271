adapter_sources += files('files.cpp', 'gradient_check.cpp', 'judge.cpp', 'materials.cpp',
                         'mesh_file.cpp', 'nesting.cpp', 'parameters.cpp', 'probe.cpp',
                         'runners.cpp', 'scanner.cpp', 'setup.cpp', 'tables.cpp', 'workload.cpp')

assimp_dep = dependency('assimp', version: '>=5.2', required: get_option('assimp'),
                        include_type: 'system')
xraylib_dep = dependency('libxrl', version: '>=4', required: get_option('xraylib'),
                         include_type: 'system')
adapter_deps += [assimp_dep, xraylib_dep]
adapter_sources += files(assimp_dep.found() ? 'assimp.cpp' : 'no_assimp.cpp',
                         xraylib_dep.found() ? 'xraylib.cpp' : 'no_xraylib.cpp')
if have_cuda
  adapter_sources += files('gpu_runner.cpp')
endif
