sources += files('alignment.cpp', 'background.cpp', 'discovery.cpp', 'filter.cpp', 'lookahead.cpp',
                 'model.cpp', 'peaks.cpp', 'plain.cpp', 'q_values.cpp', 'sampler.cpp', 'scan.cpp',
                 'seeds.cpp', 'significance.cpp')
# Without -march=native, whose fused multiply-adds would give other inputs on other machines.
apart += static_library('motif_inputs', 'generate.cpp', include_directories: root)
apart += static_library('motif_simd', 'simd.cpp', include_directories: root,
                        cpp_args: reference_args + cpp.get_supported_arguments('-mprefer-vector-width=512'))
