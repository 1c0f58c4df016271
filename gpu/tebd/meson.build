sources += files('chain.cu', 'measure.cu', 'peps.cu')
