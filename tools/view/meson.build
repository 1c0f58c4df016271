view = get_option('view').require(jpeg_dep.found(), error_message: 'the live view needs TurboJPEG')
httplib_dep = dependency('cpp-httplib', version: '>=0.11', required: view, include_type: 'system')
if httplib_dep.found()
  view_files = custom_target(
    input: ['page.css', 'page.html', 'page.js'],
    output: 'view_files.cpp',
    command: [python, files('../../scripts/embed.py'), 'tools/view', '@OUTPUT@', '@INPUT@'],
  )
  programs += executable('reprise-view', 'host_canvas.cpp', 'main.cpp', 'server.cpp', 'studio.cpp',
                         have_cuda ? 'device_canvas.cpp' : 'no_device_canvas.cpp', view_files,
                         dependencies: [deps, httplib_dep, images_dep, json_dep, crypto_dep, jpeg_dep],
                         kwargs: as_program)
endif
