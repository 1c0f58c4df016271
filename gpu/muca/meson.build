gpu_sources += files('walkers.cu')
