sources += files('deflection.cpp', 'judge.cpp', 'metric.cpp', 'options.cpp', 'picture.cpp',
                 'scene.cpp', 'workload.cpp')
gpu_sources += files('gpu.cpp')
lua_dep = dependency('lua5.4', 'lua', version: ['>=5.4', '<5.5'], required: get_option('lua'),
                     include_type: 'system')
sources += files('../../../formats/scenes' / (lua_dep.found() ? 'lua.cpp' : 'no_lua.cpp'))
sources += custom_target(
  input: '../../../formats/scenes/sandbox.lua',
  output: 'sandbox_files.cpp',
  command: [python, files('../../../scripts/embed.py'), 'formats/scenes', '@OUTPUT@', '@INPUT@'],
)
deps += [lua_dep, images_dep]
