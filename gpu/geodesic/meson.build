gpu_sources += files('shading.cu', 'tracer.cu')
