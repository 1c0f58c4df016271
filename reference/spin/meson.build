sources += files('edges.cpp', 'ensemble.cpp', 'serial.cpp', 'steps.cpp', 'waveform.cpp')
apart += static_library('spin_packs', 'simd.cpp', 'survey.cpp', include_directories: root,
                        dependencies: eigen_dep, cpp_args: pack_args + eigen_args)
