sources += files('axes.cu', 'paper.cu', 'resident.cu', 'sweep.cu', 'tiles.cu')
