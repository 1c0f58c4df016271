gpu_sources += files('sampler.cu', 'scanner.cu')
