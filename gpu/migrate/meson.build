sources += files('hashing.cu', 'placement.cu')
