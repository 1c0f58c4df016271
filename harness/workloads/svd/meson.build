adapter_sources += files('input.cpp', 'judge.cpp', 'workload.cpp')
if have_cuda
  adapter_sources += files('cusolver_peer.cpp', 'gpu_runners.cpp')
  adapter_deps += [dependency('cuda', modules: ['cusolver'], include_type: 'system'), toolkit_path_dep]
endif
