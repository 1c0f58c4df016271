sources += files('bricks.cu', 'census.cu', 'ladder.cu', 'run.cpp', 'solver.cu', 'tuned.cu',
                 'walk.cu')
