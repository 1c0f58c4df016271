sources += files('paper.cu', 'sum.cu')
