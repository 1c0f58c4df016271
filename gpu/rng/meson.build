gpu_sources += files('fill.cu', 'paper.cu', 'twister.cu')
