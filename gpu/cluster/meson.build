sources += files('axes.cu', 'paper.cu', 'sweep.cu', 'tiles.cu')
