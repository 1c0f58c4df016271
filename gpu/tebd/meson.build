sources += files('chain.cu', 'evolve.cpp', 'measure.cu', 'peps.cu')
