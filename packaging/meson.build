# What `meson install` adds to the programs and libraries.
doc_dir = get_option('datadir') / 'doc/reprise'
install_subdir('../datasets', install_dir: datasets_dir, strip_directory: true)
foreach folder : ['docs', 'examples', 'results']
  install_subdir('..' / folder, install_dir: doc_dir)
endforeach
install_data('../README.md', '../CITATION.cff', '../LICENSE', install_dir: doc_dir)

install_headers('../include/reprise_port.h')
foreach side : have_cuda ? ['reference', 'gpu'] : ['reference']
  # Headers lie beside their sources, and Meson has no patterns.
  others = run_command('find', meson.project_source_root() / side, '-type', 'f', '!', '-name', '*.hpp',
                       '!', '-name', '*.cuh', '-printf', '%P\n', check: true).stdout().split()
  install_subdir('..' / side, install_dir: get_option('includedir') / 'reprise', exclude_files: others)
endforeach

pkgconfig = import('pkgconfig')
pkgconfig.generate(reference_lib, name: 'reprise-reference', subdirs: 'reprise',
                   description: 'Serial references of published GPU algorithms')
if have_cuda
  pkgconfig.generate(gpu_lib, name: 'reprise-gpu', subdirs: 'reprise', requires: reference_lib,
                     libraries: cudart_dep, extra_cflags: '-I' + toolkit / 'include',
                     description: 'Tuned CUDA versions of published GPU algorithms')
endif

cmake_dir = get_option('libdir') / 'cmake/reprise'
install_data('repriseConfig.cmake', install_dir: cmake_dir)
configure_file(input: 'repriseConfigVersion.cmake.in', output: '@BASENAME@',
               configuration: {'VERSION': meson.project_version()}, install_dir: cmake_dir)

custom_target(
  output: 'reprise.1',
  command: [python, files('manual.py'), reprise],
  depends: programs,
  capture: true,
  install: true,
  install_dir: get_option('mandir') / 'man1',
)
install_data('completion.bash', rename: 'reprise',
             install_dir: get_option('datadir') / 'bash-completion/completions')
