gpu_sources += files('by_hand.cu', 'cache.cpp', 'compiler.cpp', 'map.cpp', 'source.cpp')
gpu_texts += files('arithmetic.cuh', 'map.cuh')
gpu_deps += [
  dependency('cuda', modules: ['nvrtc'], include_type: 'system'),
  dependency('fmt', version: '>=9', include_type: 'system'),
  dependency('libcrypto', include_type: 'system'),
  toolkit_path_dep,
]
