sources += files('fill.cu', 'paper.cu', 'twister.cu')
