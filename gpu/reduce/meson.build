gpu_sources += files('paper.cu', 'sum.cu')
