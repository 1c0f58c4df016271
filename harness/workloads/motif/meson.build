motifs_dep = declare_dependency(
  link_with: static_library('reprise_motifs', 'generate.cpp', 'hit_text.cpp',
                            'request.cpp', dependencies: harness_dep),
  dependencies: harness_dep,
)

adapter_sources += files('discovery.cpp', 'logo.cpp', 'scan.cpp', 'sequence.cpp', 'workload.cpp')
adapter_deps += motifs_dep
if have_cuda
  adapter_sources += files('gpu_runners.cpp')
endif

extra_programs += executable('reprise-scan', 'main.cpp', 'stream.cpp', dependencies: motifs_dep,
                             link_language: 'cpp', install: true)
