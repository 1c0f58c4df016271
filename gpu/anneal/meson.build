gpu_sources += files('population.cu')
