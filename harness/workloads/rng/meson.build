adapter_sources += files('request.cpp', 'workload.cpp')
if have_cuda
  adapter_sources += files('gpu_runners.cpp')
  adapter_deps += [dependency('cuda', modules: ['curand'], include_type: 'system'), toolkit_path_dep]
endif

extra_programs += [
  executable('reprise-rng', 'words.cpp', 'request.cpp', dependencies: harness_dep,
             link_language: 'cpp'),
  shared_library('reprise_rng', 'c_binding.cpp', 'request.cpp', dependencies: harness_dep,
                 link_language: 'cpp', soversion: '0', gnu_symbol_visibility: 'inlineshidden',
                 link_args: '-Wl,--exclude-libs,ALL'),
]
