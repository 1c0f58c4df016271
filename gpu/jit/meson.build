sources += files('by_hand.cu', 'cache.cpp', 'compiler.cpp', 'map.cpp', 'source.cpp')
gpu_texts += files('arithmetic.cuh', 'map.cuh')
deps += [
  dependency('cuda', modules: ['nvrtc'], include_type: 'system'),
  fmt_dep,
  dependency('libcrypto', include_type: 'system'),
  toolkit_path_dep,
]
