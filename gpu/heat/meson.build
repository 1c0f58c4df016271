sources += files('bricks.cu', 'census.cu', 'ladder.cu', 'run.cpp', 'tuned.cu', 'walk.cu')
