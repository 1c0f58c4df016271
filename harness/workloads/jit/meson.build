formula_reader_dep = declare_dependency(
  link_with: static_library('reprise_formula_reader', 'names.cpp', 'setup.cpp',
                            dependencies: harness_dep),
  dependencies: harness_dep,
)
adapter_deps += formula_reader_dep
adapter_sources += files('judge.cpp', 'overflow.cpp', 'sweep.cpp', 'workload.cpp')
if have_cuda
  adapter_sources += files('cub_peer.cu', 'gpu_runners.cpp')
endif

extra_programs += executable('reprise-jit', 'stages.cpp', dependencies: formula_reader_dep,
                             link_language: 'cpp', install: true)
