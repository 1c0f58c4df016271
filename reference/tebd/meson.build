sources += files('chain.cpp', 'contraction.cpp', 'exact.cpp', 'models.cpp', 'peps.cpp')
