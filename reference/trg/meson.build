sources += files('exact.cpp', 'models.cpp', 'probes.cpp', 'serial.cpp')
# Without -march=native, so that a scan's points have the same bits on every machine.
apart += static_library('trg_portable', 'cost.cpp', 'scan.cpp', include_directories: root)
shared += lattice_lib
