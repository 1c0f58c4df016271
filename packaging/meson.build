# What `meson install` adds to the programs and libraries.
install_subdir('../datasets', install_dir: datasets_dir, strip_directory: true, install_tag: 'runtime')
if get_option('wheel')
  subdir_done()
endif

doc_dir = get_option('datadir') / 'doc/reprise'
foreach folder : ['docs', 'examples', 'results']
  install_subdir('..' / folder, install_dir: doc_dir)
endforeach
install_data('../README.md', '../CITATION.cff', '../LICENSE', 'copyright', install_dir: doc_dir)

install_headers('../include/reprise_port.h')
headers = run_command(python, files('headers.py', 'public-headers.txt'), workloads,
                      have_cuda ? '--cuda' : [], check: true).stdout().split()
foreach header : headers
  install_headers('..' / header, subdir: 'reprise' / fs.parent(header))
endforeach

pkgconfig = import('pkgconfig')
# By hand, as the core's own dependencies are no concern of its users.
pkgconfig.generate(name: 'reprise-core', filebase: 'reprise-core', subdirs: 'reprise',
                   libraries: ['-L${libdir}', '-Wl,-rpath,${libdir}', '-lreprise_core'],
                   extra_cflags: have_cuda ? '-I' + toolkit / 'include' : [],
                   description: 'Times and checks GPU code, and writes reports')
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
