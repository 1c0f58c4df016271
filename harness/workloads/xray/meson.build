sources += files('files.cpp', 'judge.cpp', 'meshes.cpp', 'scanner.cpp', 'setup.cpp', 'spectrum.cpp',
                 'workload.cpp')
gpu_sources += files('gpu.cpp')
xraylib_dep = dependency('libxrl', version: '>=4', required: get_option('xraylib'),
                         include_type: 'system')
foreach source : ['geometry_columns.cpp', 'materials/material.cpp',
                  xraylib_dep.found() ? 'materials/xraylib.cpp' : 'materials/no_xraylib.cpp']
  sources += files('../../../formats' / source)
endforeach
deps += [xraylib_dep, image_parameters_dep, meshes_dep]
