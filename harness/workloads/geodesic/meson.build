sources += files('accuracy.cpp', 'arrays.cpp', 'backdrop.cpp', 'camera.cpp', 'deflection.cpp',
                 'image.cpp', 'judge.cpp', 'options.cpp', 'parameters.cpp', 'setup.cpp',
                 'spheres.cpp', 'workload.cpp')
gpu_sources += files('gpu_runner.cpp')
lua_dep = dependency('lua5.4', 'lua', version: ['>=5.4', '<5.5'], required: get_option('lua'),
                     include_type: 'system')
sources += files(lua_dep.found() ? 'lua.cpp' : 'no_lua.cpp')
sources += custom_target(
  input: 'sandbox.lua',
  output: 'sandbox_files.cpp',
  command: [python, files('../../../scripts/embed.py'), 'harness/workloads/geodesic', '@OUTPUT@',
            '@INPUT@'],
)
deps += [lua_dep, images_dep]
