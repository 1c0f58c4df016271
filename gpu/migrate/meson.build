gpu_sources += files('hashing.cu', 'placement.cu')
