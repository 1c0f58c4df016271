lua_dep = dependency('lua5.4', 'lua', version: ['>=5.4', '<5.5'], required: get_option('lua'),
                     include_type: 'system')
lensing_files = custom_target(
  input: ['sandbox.lua', 'view/page.css', 'view/page.html', 'view/page.js'],
  output: 'lensing_files.cpp',
  command: [python, files('../../../scripts/embed.py'), 'harness/workloads/geodesic', '@OUTPUT@',
            '@INPUT@'],
)
lensing_sources = files('accuracy.cpp', 'arrays.cpp', 'backdrop.cpp', 'camera.cpp', 'options.cpp',
                        'parameters.cpp', 'setup.cpp', 'spheres.cpp',
                        lua_dep.found() ? 'lua.cpp' : 'no_lua.cpp')
if have_cuda
  lensing_sources += files('gpu_runner.cpp')
endif
lensing_dep = declare_dependency(
  link_with: static_library('reprise_lensing', lensing_sources, lensing_files,
                            dependencies: [harness_dep, lua_dep]),
  dependencies: harness_dep,
)

adapter_sources += files('deflection.cpp', 'image.cpp', 'judge.cpp', 'workload.cpp')
adapter_deps += lensing_dep

view = get_option('view').require(jpeg_dep.found(), error_message: 'the live view needs TurboJPEG')
httplib_dep = dependency('cpp-httplib', version: '>=0.11', required: view, include_type: 'system')
if httplib_dep.found()
  view_sources = files('view/host_canvas.cpp', 'view/main.cpp', 'view/server.cpp', 'view/studio.cpp')
  if have_cuda
    view_sources += files('view/device_canvas.cpp')
  endif
  extra_programs += executable('reprise-view', view_sources, dependencies: [lensing_dep, httplib_dep],
                               link_language: 'cpp', install: true)
endif
