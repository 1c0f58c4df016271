sources += files('files.cpp', 'gradient_check.cpp', 'judge.cpp', 'materials.cpp', 'mesh_file.cpp',
                 'nesting.cpp', 'parameters.cpp', 'probe.cpp', 'runners.cpp', 'scanner.cpp',
                 'setup.cpp', 'workload.cpp')
gpu_sources += files('gpu_runner.cpp')
xraylib_dep = dependency('libxrl', version: '>=4', required: get_option('xraylib'),
                         include_type: 'system')
sources += files(xraylib_dep.found() ? 'xraylib.cpp' : 'no_xraylib.cpp')
deps += [xraylib_dep, image_parameters_dep, meshes_dep]
