sources += files('sampler.cu', 'scanner.cu')
