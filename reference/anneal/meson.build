reference_sources += files('analysis.cpp', 'annealing.cpp', 'lineage.cpp', 'serial.cpp')
