sources += files('walkers.cu')
