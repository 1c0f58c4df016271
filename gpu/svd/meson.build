sources += files('jacobi.cu', 'paper.cu', 'svd.cu')
