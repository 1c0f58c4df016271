sources += files('agreement.cpp', 'bundles.cpp', 'correlation.cpp', 'draws.cpp', 'kuramoto.cpp',
                 'kuramoto_agreement.cpp', 'order.cpp', 'passage.cpp', 'plain.cpp', 'rewrite.cpp',
                 'sample.cpp', 'serial.cpp', 'steps.cpp', 'trials.cpp')
apart += static_library('sde_packs', 'simd.cpp', 'simd_kuramoto.cpp', include_directories: root,
                        cpp_args: pack_args)
