sources += files('paper.cu', 'sweep.cu', 'tiles.cu')
