sources += files('population.cu')
