adapter_sources += files('request.cpp', 'workload.cpp')
if have_cuda
  adapter_sources += files('gpu_runners.cpp')
  adapter_deps += [dependency('cuda', modules: ['curand'], include_type: 'system'), toolkit_path_dep]
endif

install_headers('../../../include/reprise_rng.h', '../../../include/reprise_rng.f90')
extra_programs += [
  executable('reprise-rng', 'words.cpp', 'request.cpp', dependencies: harness_dep,
             link_language: 'cpp', install: true),
  shared_library('reprise_rng', 'c_binding.cpp', 'request.cpp', dependencies: harness_dep,
                 link_language: 'cpp', install: true, soversion: '0',
                 gnu_symbol_visibility: 'inlineshidden', link_args: '-Wl,--exclude-libs,ALL'),
]
