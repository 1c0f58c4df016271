sources += files('bricks.cu', 'census.cu', 'ladder.cu', 'tuned.cu', 'walk.cu')
