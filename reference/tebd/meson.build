sources += files('blocks.cpp', 'chain.cpp', 'contraction.cpp', 'correlations.cpp', 'exact.cpp', 'models.cpp',
                 'mps.cpp', 'peps.cpp', 'relax.cpp', 'saved.cpp', 'sectors.cpp', 'serial.cpp')
# Without -march=native, so that the couplings and the start have the same bits on every machine.
apart += static_library('tebd_portable', 'evolution.cpp', 'history.cpp', 'invariants.cpp',
                        include_directories: root)
